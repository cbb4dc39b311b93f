// The array is gone by the time the caller reads it.
float *objectives(float x, float g) {
    float f[2] = {x, g * (1 - sqrt(x / g))};
    return f;
}

__kernel void sample(int n, __global const float *x, __global float *f2) {
    int i = get_global_id(0);
    if (i < n) f2[i] = objectives(x[i], 2)[1];
}
