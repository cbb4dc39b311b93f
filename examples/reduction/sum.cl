// Each group adds up its share of x, and writes its total.
__kernel void sum(int n, __global const float *x, __global float *totals) {
    __local float part[LOCAL_X];
    int item = get_local_id(0);
    float total = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) total += x[i];
    part[item] = total;
    for (int left = LOCAL_X / 2; left > 0; left /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < left) part[item] += part[item + left];
    }
    if (item == 0) totals[get_group_id(0)] = part[0];
}
