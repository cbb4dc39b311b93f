// Each pair of threads swaps its numbers. That works only while a warp's threads run in step.
__kernel void swap_pairs(__global const float *in, __global float *out) {
    __local float staged[LOCAL_X];
    int i = get_global_id(0);
    staged[get_local_id(0)] = in[i];
    out[i] = staged[get_local_id(0) ^ 1];
}
