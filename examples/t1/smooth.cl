// A weighted sum of three neighbours. Each work-item makes TILE outputs, a group apart.
__kernel void smooth(__global float *y, __global const float *x, int n, __constant float *weights) {
  int first = get_group_id(0) * GROUP * TILE + get_local_id(0);
  for (int t = 0; t < TILE; t++) {
    int i = first + t * GROUP;
    if (i < n) y[i] = weights[0] * x[i] + weights[1] * x[i + 1] + weights[2] * x[i + 2];
  }
}
