// Random sampling of a two-objective test function, one work-item for each point.
#include "zdt.h"

__kernel void zdt(long points, ulong seed, __global float2 *f) {
    long i = get_global_id(0);
    if (i < points) f[i] = objectives(i, seed);
}
