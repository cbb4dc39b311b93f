// Transposes a row-major matrix, one thread for each element.
extern "C" __global__ void transpose(long long rows, long long cols, const float *in, float *out) {
    long long c = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long r = (long long)blockIdx.y * blockDim.y + threadIdx.y;
    if (r < rows && c < cols) out[c * rows + r] = in[r * cols + c];
}
