// a = b + scale * c, one thread for each element.
extern "C" __global__ void triad(long long n, real scale, real *a, const real *b, const real *c) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + scale * c[i];
}
