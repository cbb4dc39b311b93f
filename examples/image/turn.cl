// Returns the point of the picture that lands on a pixel's centre, when it is turned about its middle.
float2 origin(int x, int y, int width, int height, float angle) {
    float u = x + 0.5f - width / 2.0f, v = y + 0.5f - height / 2.0f;
    return (float2)(u * cos(angle) - v * sin(angle) + width / 2.0f, u * sin(angle) + v * cos(angle) + height / 2.0f);
}

// The sampler blends the four texels around the point, and repeats those at the edge.
__kernel void turn(__read_only image2d_t picture, sampler_t sampler, __write_only image2d_t turned,
                   int width, int height, float angle) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    write_imagef(turned, (int2)(x, y), read_imagef(picture, sampler, origin(x, y, width, height, angle)));
}

// The same with plain pointers.
__kernel void turn_by_hand(__global const float *picture, __global float *turned, int width, int height, float angle) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float2 at = origin(x, y, width, height, angle);
    float left = floor(at.x - 0.5f), top = floor(at.y - 0.5f), sum = 0;
    for (int down = 0; down < 2; down++)
        for (int right = 0; right < 2; right++) {
            float weight = (1 - fabs(at.x - 0.5f - left - right)) * (1 - fabs(at.y - 0.5f - top - down));
            int column = clamp((int)left + right, 0, width - 1), row = clamp((int)top + down, 0, height - 1);
            sum += weight * picture[row * width + column];
        }
    turned[y * width + x] = sum;
}
