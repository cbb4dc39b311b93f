// A group makes a 128 x 128 tile of c, and a work-item ROWS x 8 of it, in
// registers. Slices of a and b, DEPTH deep, pass through two stages of local
// memory: the next is loaded while this one is multiplied.
// WHOLE is 1 when tiles and slices divide the matrices.
#define ROWS (2048 / LOCAL_X)
#define LOADS (32 * DEPTH / LOCAL_X) // of four numbers, for each work-item, matrix and slice

// four returns the four numbers at p, with zeros past the edge of the matrix.
float4 four(__global const float *p, bool row_exists, long columns_left) {
    if (WHOLE) return *(__global const float4 *)p;
    const long left = row_exists ? columns_left : 0;
    return (float4)(left > 0 ? p[0] : 0, left > 1 ? p[1] : 0, left > 2 ? p[2] : 0, left > 3 ? p[3] : 0);
}

// LOAD reads the slice at depth p into registers, and STORE puts it in a stage, with a transposed.
#define EACH_LOAD(body) UNROLL for (int l = 0; l < LOADS; l++) {                       \
    const int ar = item / (DEPTH / 4) + l * (4 * LOCAL_X / DEPTH), ap = item % (DEPTH / 4) * 4; \
    const int bp = item / 32 + l * (LOCAL_X / 32), bc = item % 32 * 4;                 \
    body }
#define LOAD(p) EACH_LOAD(                                                             \
    next_a[l] = four(a + (row + ar) * k + ap + (p), row + ar < m, k - (p) - ap);       \
    next_b[l] = four(b + bp * n + col + bc + (p) * n, (p) + bp < k, n - col - bc);)
#define STORE(stage) EACH_LOAD(                                                        \
    __local float *to = (__local float *)as[stage][ap] + ar;                           \
    to[0] = next_a[l].x; to[132] = next_a[l].y; to[264] = next_a[l].z; to[396] = next_a[l].w; \
    bs[stage][bp][bc / 4] = next_b[l];)
#define ADD_ROW(r, s) sums[r][0] += s * left, sums[r][1] += s * right

__kernel __attribute__((reqd_work_group_size(LOCAL_X, 1, 1)))
void sgemm(long m, long n, long k, __global const float *restrict a, __global const float *restrict b, __global float *restrict c) {
    __local float4 as[2][DEPTH][33], bs[2][DEPTH][32];
    const int item = get_local_id(0);
    // Neighbouring work-items share an x or a y, which halves the cost of their 16-byte reads.
    const int x = (item >> 1 & 7) | (item >> 2 & 8), y = (item & 1) | (item >> 3 & 2) | (item >> 6 << 2);
    const long across = (n + 127) / 128, row = get_group_id(0) / across * 128, col = get_group_id(0) % across * 128;
    float4 sums[ROWS][2], next_a[LOADS], next_b[LOADS];
    UNROLL for (int r = 0; r < ROWS; r++) sums[r][0] = sums[r][1] = 0;

    LOAD(0)
    int stage = 0;
    for (long p = DEPTH; p < k + DEPTH; p += DEPTH, stage ^= 1) {
        STORE(stage)
        barrier(CLK_LOCAL_MEM_FENCE);
        if (p < k) LOAD(p)
        UNROLL for (int d = 0; d < DEPTH; d++) {
            const float4 left = bs[stage][d][x], right = bs[stage][d][x + 16];
            UNROLL for (int r = 0; r < ROWS; r += 4) {
                const float4 s = as[stage][d][y + r * (LOCAL_X / 64)];
                ADD_ROW(r, s.x), ADD_ROW(r + 1, s.y), ADD_ROW(r + 2, s.z), ADD_ROW(r + 3, s.w);
            }
        }
    }
    UNROLL for (int r = 0; r < ROWS; r++) {
        UNROLL for (int side = 0; side < 2; side++) {
            const long i = row + 4 * y + r / 4 * (LOCAL_X / 4) + r % 4, j = col + 4 * x + 64 * side;
            const float4 v = sums[r][side];
            if (WHOLE) {
                *(__global float4 *)(c + i * n + j) = v;
            } else if (i < m) {
                if (j < n) c[i * n + j] = v.x;
                if (j + 1 < n) c[i * n + j + 1] = v.y;
                if (j + 2 < n) c[i * n + j + 2] = v.z;
                if (j + 3 < n) c[i * n + j + 3] = v.w;
            }
        }
    }
}
