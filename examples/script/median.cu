__global__ void median(int n, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float a = x[max(i - 1, 0)], b = x[i], c = x[min(i + 1, n - 1)];
    y[i] = fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
}
