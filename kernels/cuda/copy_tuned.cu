// a = b. Each thread moves ITEMS vectors of 16 bytes, and starts all its loads before its first store.
#define WIDTH (16 / (int)sizeof(real))

extern "C" __global__ void copy(long long n, real *__restrict__ a, const real *__restrict__ b) {
    long long first = (long long)blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    if (((long long)blockIdx.x + 1) * blockDim.x * ITEMS * WIDTH > n) { // the last block
        for (long long i = (first - threadIdx.x) * WIDTH + threadIdx.x; i < n; i += blockDim.x) a[i] = b[i];
        return;
    }
    VECTOR x[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) x[k] = ((const VECTOR *)b)[first + k * blockDim.x];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) ((VECTOR *)a)[first + k * blockDim.x] = x[k];
}
