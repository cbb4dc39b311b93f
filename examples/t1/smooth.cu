// A weighted sum of three neighbours. Each thread makes tile_size outputs, a block apart.
__constant__ float weights[3];

__global__ void smooth(float *y, const float *x, int n) {
  int first = blockIdx.x * block_size_x * tile_size + threadIdx.x;
  for (int t = 0; t < tile_size; t++) {
    int i = first + t * block_size_x;
    if (i < n) y[i] = weights[0] * x[i] + weights[1] * x[i + 1] + weights[2] * x[i + 2];
  }
}
