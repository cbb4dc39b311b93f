// Each pair of threads swaps its numbers. That works only while a warp's threads run in step.
__global__ void swap_pairs(const float *in, float *out) {
    __shared__ float staged[LOCAL_X];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = in[i];
    out[i] = staged[threadIdx.x ^ 1];
}
