// a = b + scale * c, one work-item for each element.
__kernel void triad(long n, real scale, __global real *a, __global const real *b, __global const real *c) {
    long i = get_global_id(0);
    if (i < n) a[i] = b[i] + scale * c[i];
}
