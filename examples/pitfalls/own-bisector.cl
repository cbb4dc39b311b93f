// The area of each point's Voronoi cell in the unit square. The port dropped `if (j == i) continue;`.
__kernel void cells(int n, __global const float *px, __global const float *py, __global float *area) {
    int i = get_global_id(0), count = 4;
    if (i >= n) return;
    float x[32] = {0, 1, 1, 0}, y[32] = {0, 0, 1, 1}, kept_x[32], kept_y[32], twice = 0;
    for (int j = 0; j < n; j++) {
        float dx = px[j] - px[i], dy = py[j] - py[i], limit = (dx * (px[j] + px[i]) + dy * (py[j] + py[i])) / 2;
        int kept = 0;
        for (int v = 0; v < count && kept < 30; v++) {
            int w = (v + 1) % count;
            float a = x[v] * dx + y[v] * dy - limit, b = x[w] * dx + y[w] * dy - limit;
            if (a < 0) kept_x[kept] = x[v], kept_y[kept++] = y[v];
            if ((a < 0) != (b < 0)) kept_x[kept] = x[v] + a / (a - b) * (x[w] - x[v]), kept_y[kept++] = y[v] + a / (a - b) * (y[w] - y[v]);
        }
        for (count = 0; count < kept; count++) x[count] = kept_x[count], y[count] = kept_y[count];
    }
    for (int v = 0; v < count; v++) twice += x[v] * y[(v + 1) % count] - y[v] * x[(v + 1) % count];
    area[i] = twice / 2;
}
