__kernel void median(int n, __global const float *x, __global float *y) {
    int i = get_global_id(0);
    if (i >= n) return;
    float a = x[max(i - 1, 0)], b = x[i], c = x[min(i + 1, n - 1)];
    y[i] = fmax(fmin(a, b), fmin(fmax(a, b), c));
}
