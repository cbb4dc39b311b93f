// Seismic moveout and stack from local memory.
//
// A group makes one tile of samples for several output traces, one trace for
// each team of 32 work-items. It stages STAGE input traces at a time, with HALO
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
uint encode(long from, long to, int shift) {
    if (from >= to || from >= TILE || to <= 0) return (TILE - 1u) << 12 | (TILE - 1u) << 22;
    uint offset = shift < -HALO || shift > HALO ? FAR : shift + HALO;
    return offset | (uint)max(from, 0L) << 12 | (uint)max(TILE - to, 0L) << 22;
}

// below returns a bit for each of a lane's samples that comes before the given one.
uint below(int sample, int lane) { return (uint)((1UL << ((sample - lane + 31) >> 5)) - 1); }

#define ADD(k, value) { float v = value; sum[k] += v; squares[k] += v * v; }

__kernel __attribute__((reqd_work_group_size(LOCAL_X, 1, 1)))
void moveout(long samples, long traces_in, long traces_out, __global const float *restrict prestack,
             __global const int *restrict start, __global const int *restrict count, __global const int *restrict shift,
             __global float *restrict stack, __global float *restrict power) {
    __local VECTOR staged[STAGE * SPAN / WIDTH];
    __local uint windows[TEAMS][STAGE];
    const int lane = get_local_id(0) % 32, team = get_local_id(0) / 32;
    const long tiles = (samples + TILE - 1) / TILE;
    const long first = get_group_id(0) % tiles * TILE, j = get_group_id(0) / tiles * TEAMS + team;
    const long trace = min(j, traces_out - 1) * traces_in; // this team's windows
    float sum[ITEMS] = {0}, squares[ITEMS] = {0};
    VECTOR next[LOADS][STAGE];
    int next_start = 0, next_count = 0, next_shift = 0;

    // Each turn stages the traces from x on, starts to load those after them, and adds the staged ones meanwhile.
    for (long x = -STAGE; x < traces_in; x += STAGE) {
        const int traces = x < 0 ? 0 : min(traces_in - x, (long)STAGE);
        if (lane < traces) windows[team][lane] = encode(next_start - first, next_start - first + next_count, next_shift);
        UNROLL for (int l = 0; l < LOADS; l++) {
            const int v = l * LOCAL_X + get_local_id(0);
            const long r = first - HALO + v * WIDTH;
            if (v >= SPAN / WIDTH || r < 0 || r >= samples) continue;
            UNROLL for (int s = 0; s < STAGE; s++) {
                if (x >= 0) staged[s * (SPAN / WIDTH) + v] = next[l][s];
                if (x + STAGE + s < traces_in) next[l][s] = *(__global const VECTOR *)(prestack + (x + STAGE + s) * samples + r);
            }
        }
        if (lane < STAGE && x + STAGE + lane < traces_in) {
            const long w = trace + x + STAGE + lane;
            next_start = start[w], next_count = count[w], next_shift = shift[w];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (int s = 0; s < traces; s++) {
            const uint window = windows[team][s];
            const int at = s * SPAN + (window & FAR) + lane;
            if (window < FAR) { // it covers the whole tile
                UNROLL for (int k = 0; k < ITEMS; k++) ADD(k, ((__local const float *)staged)[at + 32 * k])
                continue;
            }
            const uint inside = below(TILE - (window >> 22), lane) & ~below(window >> 12 & 1023, lane);
            if ((window & FAR) != FAR) {
                UNROLL for (int k = 0; k < ITEMS; k++)
                    if (inside & 1u << k) ADD(k, ((__local const float *)staged)[at + 32 * k])
            } else {
                const long far = (x + s) * samples + first + lane + shift[trace + x + s];
                UNROLL for (int k = 0; k < ITEMS; k++)
                    if (inside & 1u << k) ADD(k, prestack[far + 32 * k])
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    UNROLL for (int k = 0; k < ITEMS; k++) {
        long r = first + lane + 32 * k;
        if (j < traces_out && r < samples) {
            stack[j * samples + r] = sum[k];
            power[j * samples + r] = squares[k];
        }
    }
}
