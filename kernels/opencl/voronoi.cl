// One work-item clips the unit square by the bisector with every other point.
#include "voronoi.h"

__kernel void voronoi(long n, __global const double2 *points, __global double2 *vertices,
                      __global int *counts, __global double *area, __global double2 *centroid) {
    long i = get_global_id(0);
    if (i >= n) return;
    const double2 p = points[i];
    double2 cell[CAPACITY];
    int count = square(cell, p);
    for (long j = 0; j < n && count > 0; j++)
        if (j != i) count = clip(cell, count, points[j].x - p.x, points[j].y - p.y, j < i);
    finish(cell, count, p, i, vertices, counts, area, centroid);
}
