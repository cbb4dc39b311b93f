__kernel void place(__global int *out) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    int item = x + get_global_size(0) * (y + get_global_size(1) * z);
    atomic_add(&out[item], get_local_size(0) * get_local_size(1) * get_local_size(2));
}

__kernel void scalars(char a, long b, ushort c, float d, int2 e, __global long *out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = 2 * d, out[4] = 10 * e.x + e.y, out[5] = T;
}

__kernel void reverse(__global int *data, int at, __local int *staged) {
    staged[at + get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = staged[at + get_local_size(0) - 1 - get_local_id(0)];
}

__kernel void divide(__global float *data) {
    int i = get_global_id(0);
    data[i] = 3 / data[i];
}

__kernel void spin(__global uint *out, int turns) {
    for (int i = 0; i < turns; i++) *out = (*out ^ i) * 2654435761u;
}
