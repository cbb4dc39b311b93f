// Random sampling of a two-objective test function, one thread for each point.
#include "zdt.h"

extern "C" __global__ void zdt(long long points, unsigned long long seed, float2 *f) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < points) f[i] = objectives(i, seed);
}
