// Stacks the input traces into every output trace, with a weight for each. There is no bounds test.
__kernel void stack(int samples, int traces_in, __global const float *traces, __global float *stacked) {
    int i = get_global_id(0);
    float sum = 0;
    for (int x = 0; x < traces_in; x++) sum += traces[x * samples + i % samples];
    stacked[i] = sum * (i / samples);
}
