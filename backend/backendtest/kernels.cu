extern "C" __global__ void place(int *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    int item = x + gridDim.x * blockDim.x * (y + gridDim.y * blockDim.y * z);
    atomicAdd(&out[item], blockDim.x * blockDim.y * blockDim.z);
}

extern "C" __global__ void scalars(signed char a, long long b, unsigned short c, float d, int2 e, long long *out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = 2 * d, out[4] = 10 * e.x + e.y, out[5] = T;
}

extern "C" __global__ void reverse(int *data, int at) {
    extern __shared__ int staged[];
    staged[at + threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    data[blockIdx.x * blockDim.x + threadIdx.x] = staged[at + blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void divide(float *data) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] = 3 / data[i];
}

extern "C" __global__ void spin(unsigned *out, int turns) {
    for (int i = 0; i < turns; i++) *out = (*out ^ i) * 2654435761u;
}
