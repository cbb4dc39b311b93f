// The program that the kernels were ported from. It is the reference as it stands, main included.
#include <cmath>
#include <cstdio>

#include "nearest.h"

static float nearest(int i, const Site *sites, int n) {
    float best = 2;  // farther than any two points of the unit square
    for (int j = 0; j < n; j++) {
        float dx = sites[j].x - sites[i].x, dy = sites[j].y - sites[i].y;
        if (j != i) best = std::fmin(best, std::sqrt(dx * dx + dy * dy));
    }
    return best;
}

int main() {
    Site sites[] = {{0, 0}, {0.3f, 0.4f}, {1, 1}};
    for (int i = 0; i < 3; i++) std::printf("%g\n", nearest(i, sites, 3));
}
