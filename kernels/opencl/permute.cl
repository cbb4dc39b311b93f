// a[i,j,k] = x[i,j] and b[i,j,k] = x[k,j], column-major, one work-item for each (i, j, k).
__kernel void permute(long rows, long cols, __global const double *x, __global double *a, __global double *b) {
    long i = get_global_id(0);
    long j = get_global_id(1);
    long k = get_global_id(2);
    if (i >= rows || j >= cols || k >= rows) return;
    a[i + j * rows + k * rows * cols] = x[i + j * rows];
    b[i + j * rows + k * rows * cols] = x[k + j * rows];
}
