// The sides arrive as floats, which drag the index arithmetic into float32.
__kernel void shift(float rows, float cols, __global const float *in, __global float *out) {
    int i = get_global_id(0);
    if (i >= (int)rows * (int)cols) return;
    int r = (i % (int)rows + (int)rows / 2) % (int)rows, c = (i / (int)rows + (int)cols / 2) % (int)cols;
    int from = r + c * rows;
    out[i] = in[min(from, (int)rows * (int)cols - 1)];
}
