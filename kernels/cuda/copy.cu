// a = b, one thread for each element.
extern "C" __global__ void copy(long long n, real *a, const real *b) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i];
}
