__constant__ float weights[5];

// A five-point filter along a signal that is zero beyond its ends.
__global__ void filter(int n, const float *signal, float *filtered) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float sum = 0;
    for (int k = max(-2, -i); k <= 2 && i + k < n; k++) sum += weights[k + 2] * signal[i + k];
    filtered[i] = sum;
}
