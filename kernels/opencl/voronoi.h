// A cell is a convex polygon of at most CAPACITY vertices, held relative to its
// own point. A count of -1 means that it outgrew its storage.

// square starts a cell as the unit square, and returns its count.
int square(double2 *cell, double2 p) {
    for (int v = 0; v < 4; v++) cell[v] = (double2)((v == 1 || v == 2) - p.x, (v >= 2) - p.y);
    return 4;
}

// clip keeps the part of a cell that is no nearer to another point, at (dx, dy)
// from its own, and returns the new count. Of coincident points, the first gets the cell.
int clip(double2 *cell, int count, double dx, double dy, bool other_is_first) {
    if (dx == 0 && dy == 0) return other_is_first ? 0 : count;
    const double limit = (dx * dx + dy * dy) / 2;
    bool cut = false;
    for (int v = 0; v < count; v++) cut |= cell[v].x * dx + cell[v].y * dy > limit;
    if (!cut) return count;

    double2 kept[CAPACITY], from = cell[count - 1];
    double before = from.x * dx + from.y * dy - limit;
    int n = 0;
    for (int v = 0; v < count; v++) {
        const double2 to = cell[v];
        const double after = to.x * dx + to.y * dy - limit;
        const bool crosses = (before < 0 && after > 0) || (before > 0 && after < 0);
        if (n + crosses + (after <= 0) > CAPACITY) return -1;
        if (crosses) {
            const double t = before / (before - after);
            kept[n++] = (double2)(from.x + t * (to.x - from.x), from.y + t * (to.y - from.y));
        }
        if (after <= 0) kept[n++] = to;
        from = to, before = after;
    }
    for (int v = 0; v < n; v++) cell[v] = kept[v];
    return n;
}

// finish stores cell i with its area and centroid.
void finish(const double2 *cell, int count, double2 p, long i,
            __global double2 *vertices, __global int *counts, __global double *area, __global double2 *centroid) {
    double twice = 0, x = 0, y = 0;
    for (int v = 0; v < count; v++) {
        const double2 a = cell[v], b = cell[v + 1 < count ? v + 1 : 0];
        const double turn = a.x * b.y - a.y * b.x;
        twice += turn, x += (a.x + b.x) * turn, y += (a.y + b.y) * turn;
        vertices[i * CAPACITY + v] = (double2)(a.x + p.x, a.y + p.y);
    }
    counts[i] = count;
    area[i] = twice / 2;
    centroid[i] = twice > 0 ? (double2)(p.x + x / (3 * twice), p.y + y / (3 * twice)) : p;
}
