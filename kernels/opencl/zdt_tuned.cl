// The same points, ITEMS for each work-item, which then share the generator's round keys.
#include "zdt.h"

__kernel void zdt(long points, ulong seed, __global float2 *restrict f) {
    long i = (long)get_group_id(0) * get_local_size(0) * ITEMS + get_local_id(0);
    UNROLL for (int k = 0; k < ITEMS; k++, i += get_local_size(0)) {
        const float2 value = objectives(i, seed);
        if (i < points) f[i] = value;
    }
}
