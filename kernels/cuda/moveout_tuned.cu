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
#define LOADS ((SPAN / WIDTH + LOCAL_X - 1) / LOCAL_X)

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
    const long long trace = min(j, traces_out - 1) * traces_in; // this team's windows
    float sum[ITEMS] = {0}, squares[ITEMS] = {0};
    VECTOR next[LOADS][STAGE];
    int next_start = 0, next_count = 0, next_shift = 0;

    // Each turn stages the traces from x on, starts to load those after them, and adds the staged ones meanwhile.
    for (long long x = -STAGE; x < traces_in; x += STAGE) {
        const int traces = x < 0 ? 0 : min(traces_in - x, (long long)STAGE);
        if (lane < traces) windows[team][lane] = encode(next_start - first, next_start - first + next_count, next_shift);
        UNROLL for (int l = 0; l < LOADS; l++) {
            const int v = l * LOCAL_X + threadIdx.x;
            const long long r = first - HALO + v * WIDTH;
            if (v >= SPAN / WIDTH || r < 0 || r >= samples) continue;
            UNROLL for (int s = 0; s < STAGE; s++) {
                if (x >= 0) staged[s * (SPAN / WIDTH) + v] = next[l][s];
                if (x + STAGE + s < traces_in) next[l][s] = *(const VECTOR *)(prestack + (x + STAGE + s) * samples + r);
            }
        }
        if (lane < STAGE && x + STAGE + lane < traces_in) {
            const long long w = trace + x + STAGE + lane;
            next_start = start[w], next_count = count[w], next_shift = shift[w];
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
                const long long far = (x + s) * samples + first + lane + shift[trace + x + s];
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
