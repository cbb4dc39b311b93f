// One step of heat diffusion. Cells beyond the edge repeat the nearest one.
__kernel void heat(int width, int height, __global const float *in, __global float *out) {
    __local float tile[LOCAL_Y + 2][LOCAL_X + 2];
    int left = get_group_id(0) * LOCAL_X, top = get_group_id(1) * LOCAL_Y;
    for (int y = get_local_id(1); y < LOCAL_Y + 2; y += LOCAL_Y)
        for (int x = get_local_id(0); x < LOCAL_X + 2; x += LOCAL_X)
            tile[y][x] = in[clamp(top + y - 1, 0, height - 1) * width + clamp(left + x - 1, 0, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int x = get_local_id(0), y = get_local_id(1);
    float here = tile[y + 1][x + 1], around = tile[y][x + 1] + tile[y + 2][x + 1] + tile[y + 1][x] + tile[y + 1][x + 2];
    if (left + x < width && top + y < height) out[(top + y) * width + left + x] = here + RATE * (around - 4 * here);
}
