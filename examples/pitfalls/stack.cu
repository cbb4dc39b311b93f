// Stacks the input traces into every output trace, with a weight for each. There is no bounds test.
__global__ void stack(int samples, int traces_in, const float *traces, float *stacked) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int x = 0; x < traces_in; x++) sum += traces[x * samples + i % samples];
    stacked[i] = sum * (i / samples);
}
