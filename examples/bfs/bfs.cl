// Marks the nodes that the frontier leads to, and that have no depth yet. Node i's edges start at first[i].
__kernel void expand(int n, __global const int *first, __global const int *edges, __global const int *depth,
                     int level, __global char *next) {
    int i = get_global_id(0);
    if (i >= n || depth[i] != level) return;
    for (int e = first[i]; e < first[i + 1]; e++)
        if (depth[edges[e]] < 0) next[edges[e]] = 1;
}

// Makes the marked nodes the next frontier, and tells the host that there is one.
__kernel void settle(int n, __global int *depth, int level, __global char *next, __global int *changed) {
    int i = get_global_id(0);
    if (i >= n || !next[i]) return;
    next[i] = 0;
    depth[i] = level + 1;
    *changed = 1;
}
