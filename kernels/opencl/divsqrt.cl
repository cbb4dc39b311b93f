// A chain of STEPS divisions and square roots. It has no product, so no compiler can fuse anything.
__kernel void divsqrt(long n, __global const float *in, __global float *out) {
    long i = get_global_id(0);
    if (i >= n) return;
    float y = in[i], x = y;
    for (int s = 0; s < STEPS; s++) x += y / sqrt(x);
    out[i] = x;
}
