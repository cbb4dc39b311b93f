// One pass of a sum: each work-item first adds ITEMS vectors of four numbers in
// registers, so that the tree and the later passes cost almost nothing.
__kernel void reduce(long n, __global const float *restrict in, __global float *restrict out, __local float *sums) {
    const uint item = get_local_id(0), items = get_local_size(0);
    const long first = (long)get_group_id(0) * items * ITEMS;
    float sum = 0;
    if (4 * (first + items * ITEMS) <= n) {
#pragma unroll 8
        for (int k = 0; k < ITEMS; k++) {
            float4 v = ((__global const float4 *)in)[first + k * items + item];
            sum += (v.x + v.y) + (v.z + v.w);
        }
    } else { // the last group
#pragma unroll 8
        for (long i = 4 * first + item; i < n; i += items) sum += in[i];
    }
    sums[item] = sum;
    for (uint left = items; left > 1; left = (left + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < left / 2) sums[item] += sums[item + (left + 1) / 2];
    }
    if (item == 0) out[get_group_id(0)] = sums[0];
}
