// One step of heat diffusion. Cells beyond the edge repeat the nearest one.
__global__ void heat(int width, int height, const float *in, float *out) {
    __shared__ float tile[LOCAL_Y + 2][LOCAL_X + 2];
    int left = blockIdx.x * LOCAL_X, top = blockIdx.y * LOCAL_Y;
    for (int y = threadIdx.y; y < LOCAL_Y + 2; y += LOCAL_Y)
        for (int x = threadIdx.x; x < LOCAL_X + 2; x += LOCAL_X)
            tile[y][x] = in[min(max(top + y - 1, 0), height - 1) * width + min(max(left + x - 1, 0), width - 1)];
    __syncthreads();
    int x = threadIdx.x, y = threadIdx.y;
    float here = tile[y + 1][x + 1], around = tile[y][x + 1] + tile[y + 2][x + 1] + tile[y + 1][x] + tile[y + 1][x + 2];
    if (left + x < width && top + y < height) out[(top + y) * width + left + x] = here + RATE * (around - 4 * here);
}
