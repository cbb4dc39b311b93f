// Moves element (r, c) of two column-major grids by half of each side, rounded up, in a grid-stride loop.
extern "C" __global__ void fftshift(long long rows, long long cols, const float2 *in1, const float2 *in2, float2 *out1, float2 *out2) {
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < rows * cols; i += (long long)gridDim.x * blockDim.x) {
        long long r = (i % rows + (rows + 1) / 2) % rows;
        long long c = (i / rows + (cols + 1) / 2) % cols;
        out1[r + c * rows] = in1[i];
        out2[r + c * rows] = in2[i];
    }
}
