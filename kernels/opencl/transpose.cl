// Transposes a row-major matrix, one work-item for each element.
__kernel void transpose(long rows, long cols, __global const float *in, __global float *out) {
    long c = get_global_id(0);
    long r = get_global_id(1);
    if (r < rows && c < cols) out[c * rows + r] = in[r * cols + c];
}
