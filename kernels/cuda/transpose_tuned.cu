// A block transposes one square tile through shared memory, so that it reads
// and writes whole rows. The extra column keeps a tile's columns off one bank.
#define STEP (LOCAL_X / TILE)

extern "C" __global__ void __launch_bounds__(LOCAL_X)
transpose(long long rows, long long cols, const float *__restrict__ in, float *__restrict__ out) {
    __shared__ float tile[TILE][TILE + 1];
    const int x = threadIdx.x % TILE, y = threadIdx.x / TILE;
    const long long down = (rows + TILE - 1) / TILE; // neighbouring blocks write neighbouring memory
    const long long r = blockIdx.x % down * TILE, c = blockIdx.x / down * TILE;
    const int height = min(rows - r, (long long)TILE), width = min(cols - c, (long long)TILE);
    float loaded[TILE / STEP];
    UNROLL for (int k = 0; k < TILE / STEP; k++)
        loaded[k] = x < width && y + k * STEP < height ? in[(r + y + k * STEP) * cols + c + x] : 0;
    UNROLL for (int k = 0; k < TILE / STEP; k++) tile[y + k * STEP][x] = loaded[k];
    __syncthreads();
    UNROLL for (int k = 0; k < TILE / STEP; k++)
        if (x < height && y + k * STEP < width) out[(c + y + k * STEP) * rows + r + x] = tile[x][y + k * STEP];
}
