// The same arrays, written from end to end in aligned pairs of elements, ITEMS pairs for each work-item.
__kernel void permute(long rows, long cols, __global const double *restrict x, __global double *restrict a, __global double *restrict b) {
    const long n = rows * cols * rows;
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        long e = 2 * (((long)get_group_id(0) * ITEMS + item) * get_local_size(0) + get_local_id(0));
        if (e >= n) return;
        long column = e / rows, i = e - column * rows, k = column / cols, j = column - k * cols;
        double a0 = x[i + j * rows], b0 = x[k + j * rows];
        if (e + 1 == n) {
            a[e] = a0, b[e] = b0;
            return;
        }
        if (++i == rows) {
            i = 0;
            if (++j == cols) j = 0, k++;
        }
        ((__global double2 *)a)[e / 2] = (double2)(a0, x[i + j * rows]);
        ((__global double2 *)b)[e / 2] = (double2)(b0, x[k + j * rows]);
    }
}
