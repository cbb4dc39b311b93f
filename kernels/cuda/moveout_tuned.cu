// Seismic moveout and stack from shared memory.
//
// A block makes one tile of samples for several output traces, one trace for
// each team of 32 threads. It stages STAGE input traces at a time, with HALO
// samples on each side of the tile, so that every team reads them from there
// whatever its shift. A shift past the halo is read from global memory.
#define TILE (32 * ITEMS)
#define SPAN (TILE + 2 * HALO)
#define TEAMS (LOCAL_X / 32)
#define WIDTH (int)(sizeof(VECTOR) / sizeof(float))

// A window, as one tile sees it, is one word: where it starts in the staged
// samples, then how many of the tile's samples it leaves out at each end.
#define FAR 0xfffu
__device__ unsigned encode(long long from, long long to, int shift) {
    if (from >= to || from >= TILE || to <= 0) return (TILE - 1u) << 12 | (TILE - 1u) << 22;
    unsigned offset = shift < -HALO || shift > HALO ? FAR : shift + HALO;
    return offset | (unsigned)max(from, 0LL) << 12 | (unsigned)max(TILE - to, 0LL) << 22;
}

// below returns a bit for each of a lane's samples that comes before the given one.
__device__ unsigned below(int sample, int lane) { return (unsigned)((1ULL << ((sample - lane + 31) >> 5)) - 1); }

#define ADD(k, value) { float v = value; sum[k] += v; squares[k] += v * v; }

extern "C" __global__ void __launch_bounds__(LOCAL_X, BLOCKS)
moveout(long long samples, long long traces_in, long long traces_out, const float *__restrict__ prestack,
        const int *__restrict__ start, const int *__restrict__ count, const int *__restrict__ shift,
        float *__restrict__ stack, float *__restrict__ power) {
    __shared__ VECTOR staged[STAGE * SPAN / WIDTH];
    __shared__ unsigned windows[TEAMS][STAGE];
    const int lane = threadIdx.x % 32, team = threadIdx.x / 32;
    const long long tiles = (samples + TILE - 1) / TILE;
    const long long first = blockIdx.x % tiles * TILE, j = blockIdx.x / tiles * TEAMS + team;
    float sum[ITEMS] = {0}, squares[ITEMS] = {0};

    for (long long x = 0; x < traces_in; x += STAGE) {
        const int traces = min(traces_in - x, (long long)STAGE);
        if (lane < traces) {
            long long w = min(j, traces_out - 1) * traces_in + x + lane;
            windows[team][lane] = encode(start[w] - first, start[w] - first + count[w], shift[w]);
        }
        for (int v = threadIdx.x; v < SPAN / WIDTH; v += LOCAL_X) {
            long long r = first - HALO + v * WIDTH;
            if (r < 0 || r >= samples) continue;
            VECTOR loaded[STAGE];
            UNROLL for (int s = 0; s < STAGE; s++) loaded[s] = *(const VECTOR *)(prestack + (x + min(s, traces - 1)) * samples + r);
            UNROLL for (int s = 0; s < STAGE; s++) staged[s * (SPAN / WIDTH) + v] = loaded[s];
        }
        __syncthreads();
#pragma unroll 1
        for (int s = 0; s < traces; s++) {
            const unsigned window = windows[team][s];
            const int at = s * SPAN + (window & FAR) + lane;
            if (window < FAR) { // it covers the whole tile
                UNROLL for (int k = 0; k < ITEMS; k++) ADD(k, ((const float *)staged)[at + 32 * k])
                continue;
            }
            const unsigned inside = below(TILE - (window >> 22), lane) & ~below(window >> 12 & 1023, lane);
            if ((window & FAR) != FAR) {
                UNROLL for (int k = 0; k < ITEMS; k++)
                    if (inside & 1u << k) ADD(k, ((const float *)staged)[at + 32 * k])
            } else {
                const long long far = (x + s) * samples + first + lane + shift[min(j, traces_out - 1) * traces_in + x + s];
                UNROLL for (int k = 0; k < ITEMS; k++)
                    if (inside & 1u << k) ADD(k, prestack[far + 32 * k])
            }
        }
        __syncthreads();
    }
    UNROLL for (int k = 0; k < ITEMS; k++) {
        long long r = first + lane + 32 * k;
        if (j < traces_out && r < samples) {
            stack[j * samples + r] = sum[k];
            power[j * samples + r] = squares[k];
        }
    }
}
