#include "nearest.h"

__kernel void nearest(int n, __global const struct Site *sites, __global float *gap) {
    int i = get_global_id(0);
    if (i >= n) return;
    float best = 4;
    for (int j = 0; j < n; j++) {
        float dx = sites[j].x - sites[i].x, dy = sites[j].y - sites[i].y;
        if (j != i) best = fmin(best, dx * dx + dy * dy);
    }
    gap[i] = sqrt(best);
}
