// c[m][n] = a[m][k] * b[k][n]
__global__ void naive(int m, int n, int k, const float *a, const float *b, float *c) {
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int p = 0; p < k; p++) sum += a[row * k + p] * b[p * n + col];
    c[row * n + col] = sum;
}

#ifdef DEPTH
// Slices DEPTH deep pass through shared memory, and each thread makes ROWS rows.
__global__ void tiled(int m, int n, int k, const float *a, const float *b, float *c) {
    __shared__ float as[LOCAL_Y * ROWS][DEPTH], bs[DEPTH][LOCAL_X];
    int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * LOCAL_X + x, top = blockIdx.y * LOCAL_Y * ROWS;
    float sums[ROWS] = {0};
    for (int p = 0; p < k; p += DEPTH) {
        for (int i = y * LOCAL_X + x; i < LOCAL_Y * ROWS * DEPTH; i += LOCAL_X * LOCAL_Y)
            as[i / DEPTH][i % DEPTH] = top + i / DEPTH < m && p + i % DEPTH < k ? a[(top + i / DEPTH) * k + p + i % DEPTH] : 0;
        for (int d = y; d < DEPTH; d += LOCAL_Y) bs[d][x] = p + d < k && col < n ? b[(p + d) * n + col] : 0;
        __syncthreads();
        for (int d = 0; d < DEPTH; d++)
            for (int r = 0; r < ROWS; r++) sums[r] += as[y * ROWS + r][d] * bs[d][x];
        __syncthreads();
    }
    for (int r = 0; r < ROWS; r++)
        if (top + y * ROWS + r < m && col < n) c[(top + y * ROWS + r) * n + col] = sums[r];
}
#endif
