// Writes each texel of one image from the point of another that is a texel to the left and a quarter further down.
__kernel void shift(__read_only image2d_t from, __write_only image2d_t to, sampler_t sampler) {
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(to, (int2)(x, y), read_imagef(from, sampler, (float2)(x - 0.5f, y + 0.75f)));
}
