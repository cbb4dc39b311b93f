// Each block adds up its share of x, and writes its total.
template <typename T, int BLOCK>
__global__ void sum(int n, const T *x, T *totals) {
    __shared__ T part[BLOCK];
    T total = 0;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) total += x[i];
    part[threadIdx.x] = total;
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0) totals[blockIdx.x] = part[0];
}
