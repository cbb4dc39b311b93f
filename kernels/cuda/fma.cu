// Each thread adds up CHAINS chains of STEPS fused multiply-adds, one chain after another.
extern "C" __global__ void chains(long long n, real a, real b, const real *in, real *out) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    real sum = 0;
    for (int c = 0; c < CHAINS; c++) {
        real x = in[i] + c;
        for (int s = 0; s < STEPS; s++) x = fma(x, a, b);
        sum += x;
    }
    out[i] = sum;
}
