// The same move as a gather, so that stores are aligned whatever the sides.
// Each work-item takes ITEMS elements of both grids, and loads them all first.
__kernel void fftshift(long rows, long cols, __global const float2 *restrict in1, __global const float2 *restrict in2,
                       __global float2 *restrict out1, __global float2 *restrict out2) {
    const uint items = get_local_size(0);
    const long first = (long)get_group_id(0) * items * ITEMS + get_local_id(0), n = rows * cols;
    float2 x[ITEMS], y[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        long i = min(first + k * items, n - 1), c = i / rows, r = i - c * rows;
        r += rows / 2, c += cols / 2;
        long from = (r < rows ? r : r - rows) + (c < cols ? c : c - cols) * rows;
        x[k] = in1[from], y[k] = in2[from];
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        long i = first + k * items;
        if (i < n) out1[i] = x[k], out2[i] = y[k];
    }
}
