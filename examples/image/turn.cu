// Returns the point of the picture that lands on a pixel's centre, when it is turned about its middle.
__device__ float2 origin(int x, int y, int width, int height, float angle) {
    float u = x + 0.5f - width / 2.0f, v = y + 0.5f - height / 2.0f;
    return make_float2(u * cosf(angle) - v * sinf(angle) + width / 2.0f, u * sinf(angle) + v * cosf(angle) + height / 2.0f);
}

// The texture unit blends the four texels around the point, and repeats those at the edge.
__global__ void turn(cudaTextureObject_t picture, cudaSurfaceObject_t turned, int width, int height, float angle) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float2 at = origin(x, y, width, height, angle);
    surf2Dwrite(tex2D<float>(picture, at.x, at.y), turned, x * sizeof(float), y);
}

// The same with plain pointers.
__global__ void turn_by_hand(const float *picture, float *turned, int width, int height, float angle) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float2 at = origin(x, y, width, height, angle);
    float left = floorf(at.x - 0.5f), top = floorf(at.y - 0.5f), sum = 0;
    for (int down = 0; down < 2; down++)
        for (int right = 0; right < 2; right++) {
            float weight = (1 - fabsf(at.x - 0.5f - left - right)) * (1 - fabsf(at.y - 0.5f - top - down));
            int column = min(max((int)left + right, 0), width - 1), row = min(max((int)top + down, 0), height - 1);
            sum += weight * picture[row * width + column];
        }
    turned[y * width + x] = sum;
}
