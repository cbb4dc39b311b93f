// One pass of a sum: each block adds two numbers for each of its threads, as a tree, and writes its total.
extern "C" __global__ void reduce(long long n, const float *in, float *out) {
    extern __shared__ float sums[];
    const unsigned item = threadIdx.x;
    long long i = 2 * (long long)blockIdx.x * blockDim.x + item;
    sums[item] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        __syncthreads();
        if (item < left / 2) sums[item] += sums[item + (left + 1) / 2];
    }
    if (item == 0) out[blockIdx.x] = sums[0];
}
