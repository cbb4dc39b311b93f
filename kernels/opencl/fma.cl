// Each work-item adds up CHAINS chains of STEPS fused multiply-adds, one chain after another.
__kernel void chains(long n, real a, real b, __global const real *in, __global real *out) {
    long i = get_global_id(0);
    if (i >= n) return;
    real sum = 0;
    for (int c = 0; c < CHAINS; c++) {
        real x = in[i] + c;
        for (int s = 0; s < STEPS; s++) x = fma(x, a, b);
        sum += x;
    }
    out[i] = sum;
}
