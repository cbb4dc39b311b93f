// a[i,j,k] = x[i,j] and b[i,j,k] = x[k,j], column-major, one thread for each (i, j, k).
extern "C" __global__ void permute(long long rows, long long cols, const double *x, double *a, double *b) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long j = (long long)blockIdx.y * blockDim.y + threadIdx.y;
    long long k = (long long)blockIdx.z * blockDim.z + threadIdx.z;
    if (i >= rows || j >= cols || k >= rows) return;
    a[i + j * rows + k * rows * cols] = x[i + j * rows];
    b[i + j * rows + k * rows * cols] = x[k + j * rows];
}
