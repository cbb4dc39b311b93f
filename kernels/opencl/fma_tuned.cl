// The same 16 chains side by side, so that no multiply-add waits for the one before, BURST steps to a turn of the loop.
#define JOIN(a, b) a##b
#define SIXTEEN(type) JOIN(type, 16)
typedef SIXTEEN(real) real16;

__kernel void chains(long n, real a, real b, __global const real *restrict in, __global real *restrict out) {
    long i = get_global_id(0);
    if (i >= n) return;
    real16 x = in[i] + (real16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#pragma unroll 1
    for (int s = 0; s < STEPS; s += BURST) {
#pragma unroll
        for (int k = 0; k < BURST; k++) x = fma(x, (real16)a, (real16)b);
    }
    out[i] = x.s0 + x.s1 + x.s2 + x.s3 + x.s4 + x.s5 + x.s6 + x.s7 + x.s8 + x.s9 + x.sa + x.sb + x.sc + x.sd + x.se + x.sf;
}
