// One pass of a sum: each thread first adds ITEMS vectors of four numbers in
// registers, so that the tree and the later passes cost almost nothing.
extern "C" __global__ void reduce(long long n, const float *__restrict__ in, float *__restrict__ out) {
    extern __shared__ float sums[];
    const unsigned item = threadIdx.x, items = blockDim.x;
    const long long first = (long long)blockIdx.x * items * ITEMS;
    float sum = 0;
    if (4 * (first + items * ITEMS) <= n) {
#pragma unroll 8
        for (int k = 0; k < ITEMS; k++) {
            float4 v = ((const float4 *)in)[first + k * items + item];
            sum += (v.x + v.y) + (v.z + v.w);
        }
    } else { // the last block
#pragma unroll 8
        for (long long i = 4 * first + item; i < n; i += items) sum += in[i];
    }
    sums[item] = sum;
    for (unsigned left = items; left > 1; left = (left + 1) / 2) {
        __syncthreads();
        if (item < left / 2) sums[item] += sums[item + (left + 1) / 2];
    }
    if (item == 0) out[blockIdx.x] = sums[0];
}
