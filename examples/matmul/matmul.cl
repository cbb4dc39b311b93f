// c[m][n] = a[m][k] * b[k][n]
__kernel void naive(int m, int n, int k, __global const float *a, __global const float *b, __global float *c) {
    int col = get_global_id(0), row = get_global_id(1);
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int p = 0; p < k; p++) sum += a[row * k + p] * b[p * n + col];
    c[row * n + col] = sum;
}

#ifdef DEPTH
// Slices DEPTH deep pass through local memory, and each work-item makes ROWS rows.
__kernel void tiled(int m, int n, int k, __global const float *a, __global const float *b, __global float *c) {
    __local float as[LOCAL_Y * ROWS][DEPTH], bs[DEPTH][LOCAL_X];
    int x = get_local_id(0), y = get_local_id(1), col = get_group_id(0) * LOCAL_X + x, top = get_group_id(1) * LOCAL_Y * ROWS;
    float sums[ROWS] = {0};
    for (int p = 0; p < k; p += DEPTH) {
        for (int i = y * LOCAL_X + x; i < LOCAL_Y * ROWS * DEPTH; i += LOCAL_X * LOCAL_Y)
            as[i / DEPTH][i % DEPTH] = top + i / DEPTH < m && p + i % DEPTH < k ? a[(top + i / DEPTH) * k + p + i % DEPTH] : 0;
        for (int d = y; d < DEPTH; d += LOCAL_Y) bs[d][x] = p + d < k && col < n ? b[(p + d) * n + col] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int d = 0; d < DEPTH; d++)
            for (int r = 0; r < ROWS; r++) sums[r] += as[y * ROWS + r][d] * bs[d][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < ROWS; r++)
        if (top + y * ROWS + r < m && col < n) c[(top + y * ROWS + r) * n + col] = sums[r];
}
#endif
