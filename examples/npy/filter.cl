// A five-point filter along a signal that is zero beyond its ends.
__kernel void filter(int n, __global const float *signal, __global float *filtered, __constant float *weights) {
    int i = get_global_id(0);
    if (i >= n) return;
    float sum = 0;
    for (int k = max(-2, -i); k <= 2 && i + k < n; k++) sum += weights[k + 2] * signal[i + k];
    filtered[i] = sum;
}
