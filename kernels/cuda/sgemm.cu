// c[m][n] = a[m][k] * b[k][n], one thread for each element of c.
extern "C" __global__ void sgemm(long long m, long long n, long long k, const float *a, const float *b, float *c) {
    long long col = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long row = (long long)blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (long long p = 0; p < k; p++) sum += a[row * k + p] * b[p * n + col];
    c[row * n + col] = sum;
}
