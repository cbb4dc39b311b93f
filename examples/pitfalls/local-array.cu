// The array is gone by the time the caller reads it.
__device__ float *objectives(float x, float g) {
    float f[2] = {x, g * (1 - sqrtf(x / g))};
    return f;
}

__global__ void sample(int n, const float *x, float *f2) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) f2[i] = objectives(x[i], 2)[1];
}
