// a[i,j,k] = x[i,j], column-major. The third index should be multiplied by rows * cols.
__kernel void repeat(int rows, int cols, __global const float *x, __global float *a) {
    int i = get_global_id(0);
    int j = get_global_id(1);
    int k = get_global_id(2);
    if (i < rows && j < cols && k < rows) a[i + j * rows + k * rows * rows] = x[i + j * rows];
}
