// One pass of a sum: each group adds two numbers for each of its work-items, as a tree, and writes its total.
__kernel void reduce(long n, __global const float *in, __global float *out, __local float *sums) {
    const uint item = get_local_id(0), items = get_local_size(0);
    long i = 2 * (long)get_group_id(0) * items + item;
    sums[item] = (i < n ? in[i] : 0) + (i + items < n ? in[i + items] : 0);
    for (uint left = items; left > 1; left = (left + 1) / 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < left / 2) sums[item] += sums[item + (left + 1) / 2];
    }
    if (item == 0) out[get_group_id(0)] = sums[0];
}
