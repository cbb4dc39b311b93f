// The same 16 chains side by side, so that no multiply-add waits for the one before, BURST steps to a turn of the loop.
extern "C" __global__ void chains(long long n, real a, real b, const real *__restrict__ in, real *__restrict__ out) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    real x[CHAINS], sum = 0;
#pragma unroll
    for (int c = 0; c < CHAINS; c++) x[c] = in[i] + c;
#pragma unroll 1
    for (int s = 0; s < STEPS; s += BURST) {
#pragma unroll
        for (int k = 0; k < BURST * CHAINS; k++) x[k % CHAINS] = fma(x[k % CHAINS], a, b);
    }
#pragma unroll
    for (int c = 0; c < CHAINS; c++) sum += x[c];
    out[i] = sum;
}
