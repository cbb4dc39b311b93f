#include "nearest.h"

__global__ void nearest(int n, const Site *sites, float *gap) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float best = 4;
    for (int j = 0; j < n; j++) {
        float dx = sites[j].x - sites[i].x, dy = sites[j].y - sites[i].y;
        if (j != i) best = fminf(best, dx * dx + dy * dy);
    }
    gap[i] = sqrtf(best);
}
