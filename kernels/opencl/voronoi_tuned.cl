// The points are put in side x side bins, each a linked list. A work-item then
// takes rings of bins around its point, until no farther point can cut its cell.
#include "voronoi.h"

int bin_of(double coordinate, long side) { return min((long)(coordinate * side), side - 1); }

// reach returns the squared distance from which a point cannot cut a cell: twice that of its farthest vertex.
double reach(const double2 *cell, int count) {
    double farthest = 0;
    for (int v = 0; v < count; v++) farthest = fmax(farthest, cell[v].x * cell[v].x + cell[v].y * cell[v].y);
    return 4 * farthest;
}

__kernel void clear_bins(long side, __global int *heads) {
    long i = get_global_id(0);
    if (i < side * side) heads[i] = -1;
}

__kernel void fill_bins(long n, long side, __global const double2 *points, __global int *heads, __global int *next) {
    long i = get_global_id(0);
    if (i < n) next[i] = atomic_xchg(&heads[bin_of(points[i].y, side) * side + bin_of(points[i].x, side)], (int)i);
}

__kernel void voronoi(long n, long side, __global const double2 *restrict points, __global const int *restrict heads,
                      __global const int *restrict next, __global double2 *vertices, __global int *counts,
                      __global double *area, __global double2 *centroid) {
    long i = get_global_id(0);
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
