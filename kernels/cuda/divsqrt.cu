// A chain of STEPS divisions and square roots. It has no product, so no compiler can fuse anything.
extern "C" __global__ void divsqrt(long long n, const float *in, float *out) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float y = in[i], x = y;
    for (int s = 0; s < STEPS; s++) x += y / sqrtf(x);
    out[i] = x;
}
