// Marks the nodes that the frontier leads to, and that have no depth yet. Node i's edges start at first[i].
__global__ void expand(int n, const int *first, const int *edges, const int *depth, int level, char *next) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || depth[i] != level) return;
    for (int e = first[i]; e < first[i + 1]; e++)
        if (depth[edges[e]] < 0) next[edges[e]] = 1;
}

// Makes the marked nodes the next frontier, and tells the host that there is one.
__global__ void settle(int n, int *depth, int level, char *next, int *changed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || !next[i]) return;
    next[i] = 0;
    depth[i] = level + 1;
    *changed = 1;
}
