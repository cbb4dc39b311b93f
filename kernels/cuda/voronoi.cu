// One thread clips the unit square by the bisector with every other point.
#include "voronoi.h"

extern "C" __global__ void voronoi(long long n, const double2 *points, double2 *vertices, int *counts, double *area, double2 *centroid) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const double2 p = points[i];
    double2 cell[CAPACITY];
    int count = square(cell, p);
    for (long long j = 0; j < n && count > 0; j++)
        if (j != i) count = clip(cell, count, points[j].x - p.x, points[j].y - p.y, j < i);
    finish(cell, count, p, i, vertices, counts, area, centroid);
}
