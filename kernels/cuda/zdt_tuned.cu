// The same points, ITEMS for each thread, which then share the generator's round keys.
#include "zdt.h"

extern "C" __global__ void zdt(long long points, unsigned long long seed, float2 *__restrict__ f) {
    long long i = (long long)blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    UNROLL for (int k = 0; k < ITEMS; k++, i += blockDim.x) {
        const float2 value = objectives(i, seed);
        if (i < points) f[i] = value;
    }
}
