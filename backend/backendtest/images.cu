// Writes each texel of one image from the point of another that is a texel to the left and a quarter further down.
__global__ void shift(cudaTextureObject_t from, cudaSurfaceObject_t to) {
    int x = threadIdx.x, y = threadIdx.y;
    surf2Dwrite(tex2D<float>(from, x - 0.5f, y + 0.75f), to, x * sizeof(float), y);
}
