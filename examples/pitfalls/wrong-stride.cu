// a[i,j,k] = x[i,j], column-major. The third index should be multiplied by rows * cols.
__global__ void repeat(int rows, int cols, const float *x, float *a) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int j = blockIdx.y * blockDim.y + threadIdx.y;
    int k = blockIdx.z * blockDim.z + threadIdx.z;
    if (i < rows && j < cols && k < rows) a[i + j * rows + k * rows * rows] = x[i + j * rows];
}
