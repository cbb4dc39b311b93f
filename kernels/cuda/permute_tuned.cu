// The same arrays, written from end to end in aligned pairs of elements, ITEMS pairs for each thread.
extern "C" __global__ void permute(long long rows, long long cols, const double *__restrict__ x, double *__restrict__ a, double *__restrict__ b) {
    const long long n = rows * cols * rows;
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        long long e = 2 * (((long long)blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x);
        if (e >= n) return;
        long long column = e / rows, i = e - column * rows, k = column / cols, j = column - k * cols;
        double a0 = x[i + j * rows], b0 = x[k + j * rows];
        if (e + 1 == n) {
            a[e] = a0, b[e] = b0;
            return;
        }
        if (++i == rows) {
            i = 0;
            if (++j == cols) j = 0, k++;
        }
        ((double2 *)a)[e / 2] = make_double2(a0, x[i + j * rows]);
        ((double2 *)b)[e / 2] = make_double2(b0, x[k + j * rows]);
    }
}
