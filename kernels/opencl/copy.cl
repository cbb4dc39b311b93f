// a = b, one work-item for each element.
__kernel void copy(long n, __global real *a, __global const real *b) {
    long i = get_global_id(0);
    if (i < n) a[i] = b[i];
}
