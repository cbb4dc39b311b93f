// Each thread keeps its generator's state for the next launch.
__global__ void draw(int n, unsigned *state, float *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    state[i] = 1664525u * i + 1013904223u;
    x[i] = (state[i] >> 8) / 16777216.0f;
}
