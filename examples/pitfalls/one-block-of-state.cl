// Each thread keeps its generator's state for the next launch.
__kernel void draw(int n, __global unsigned *state, __global float *x) {
    int i = get_global_id(0);
    if (i >= n) return;
    state[i] = 1664525u * i + 1013904223u;
    x[i] = (state[i] >> 8) / 16777216.0f;
}
