// The points are put in side x side bins, each a linked list. A thread then
// takes rings of bins around its point, until no farther point can cut its cell.
#include "voronoi.h"

__device__ int bin_of(double coordinate, long long side) { return min((long long)(coordinate * side), side - 1); }

// reach returns the squared distance from which a point cannot cut a cell: twice that of its farthest vertex.
__device__ double reach(const double2 *cell, int count) {
    double farthest = 0;
    for (int v = 0; v < count; v++) farthest = fmax(farthest, cell[v].x * cell[v].x + cell[v].y * cell[v].y);
    return 4 * farthest;
}

extern "C" __global__ void clear_bins(long long side, int *heads) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < side * side) heads[i] = -1;
}

extern "C" __global__ void fill_bins(long long n, long long side, const double2 *points, int *heads, int *next) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) next[i] = atomicExch(&heads[bin_of(points[i].y, side) * side + bin_of(points[i].x, side)], (int)i);
}

extern "C" __global__ void voronoi(long long n, long long side, const double2 *__restrict__ points, const int *__restrict__ heads,
                                   const int *__restrict__ next, double2 *vertices, int *counts, double *area, double2 *centroid) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const double2 p = points[i];
    const int home_x = bin_of(p.x, side), home_y = bin_of(p.y, side);
    double2 cell[CAPACITY];
    int count = square(cell, p);
    double limit = reach(cell, count);
    for (int ring = 0; ring < side; ring++) {
        for (int y = max(home_y - ring, 0); y <= home_y + ring && y < side; y++) {
            const int stride = abs(y - home_y) == ring ? 1 : 2 * ring;
            for (int x = home_x - ring; x <= home_x + ring; x += stride) {
                for (int j = x >= 0 && x < side ? heads[y * side + x] : -1; j >= 0; j = next[j]) {
                    const double dx = points[j].x - p.x, dy = points[j].y - p.y;
                    if (j == i || dx * dx + dy * dy >= limit) continue;
                    count = clip(cell, count, dx, dy, j < i);
                    limit = reach(cell, count);
                }
            }
        }
        if ((double)ring * ring >= limit * side * side) break;
    }
    finish(cell, count, p, i, vertices, counts, area, centroid);
}
