// a = b + scale * c. Each thread moves ITEMS vectors of 16 bytes, and starts
// all its loads before its first store.
#define WIDTH (16 / (int)sizeof(real))
struct __align__(16) vector { real lane[WIDTH]; };

extern "C" __global__ void triad(long long n, real scale, real *__restrict__ a, const real *__restrict__ b, const real *__restrict__ c) {
    long long first = (long long)blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
    if (((long long)blockIdx.x + 1) * blockDim.x * ITEMS * WIDTH > n) { // the last block
        for (long long i = (first - threadIdx.x) * WIDTH + threadIdx.x; i < n; i += blockDim.x) a[i] = b[i] + scale * c[i];
        return;
    }
    vector x[ITEMS], y[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        x[k] = ((const vector *)b)[first + k * blockDim.x];
        y[k] = ((const vector *)c)[first + k * blockDim.x];
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        for (int w = 0; w < WIDTH; w++) x[k].lane[w] += scale * y[k].lane[w];
        ((vector *)a)[first + k * blockDim.x] = x[k];
    }
}
