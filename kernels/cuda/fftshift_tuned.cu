// The same move as a gather, so that stores are aligned whatever the sides.
// Each thread takes ITEMS elements of both grids, and loads them all first.
extern "C" __global__ void fftshift(long long rows, long long cols, const float2 *__restrict__ in1, const float2 *__restrict__ in2,
                                    float2 *__restrict__ out1, float2 *__restrict__ out2) {
    const long long first = (long long)blockIdx.x * blockDim.x * ITEMS + threadIdx.x, n = rows * cols;
    float2 x[ITEMS], y[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        long long i = min(first + k * blockDim.x, n - 1), c = i / rows, r = i - c * rows;
        r += rows / 2, c += cols / 2;
        long long from = (r < rows ? r : r - rows) + (c < cols ? c : c - cols) * rows;
        x[k] = in1[from], y[k] = in2[from];
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        long long i = first + k * blockDim.x;
        if (i < n) out1[i] = x[k], out2[i] = y[k];
    }
}
