// Seismic moveout and stack from shared memory.
//
// A block makes one tile of samples for several output traces. Each team of 32 threads
// makes TRACES of them, and each thread OWN samples of each. The block stages STAGED input
// traces at a time, with HALO samples on each side of the tile, so that every team reads them
// from there whatever its shift. Windows usually start and end within REACH of a trace's ends,
// so only the tiles there test them. Any other window, or a shift past the halo, is odd, and is
// read from global memory.
#define TILE (32 * OWN)
#define TILES ((SAMPLES - 1) / TILE + 1)
#define SPAN (TILE + 2 * HALO)
#define FIRST_END (SAMPLES % TILE ? 0 : TILE - REACH) // no usual window ends sooner in a tile
#define TEAMS (LOCAL_X / 32)
#define WINDOWS (STAGED * TRACES) // of a team in a turn, at most 32
#define WIDTH (int)(sizeof(VECTOR) / sizeof(float))
#define LOADERS (LOCAL_X / STAGED) // of each staged trace
#define LOADS ((SPAN / WIDTH + LOADERS - 1) / LOADERS)

// A window is two words. Its offset is the byte where it starts among the staged samples; empty and odd ones point at zeros
// after those. Its bounds have its start in the tile and, in the upper half if the tile tests it, its end. Both are read in fours.
#define EMPTY (4 * STAGED * SPAN)
#define ODD (EMPTY + 4)
#define PADDED ((WINDOWS + 3) / 4 * 4)
#define FOUR(words) ((const int4 *)words[team])[w / 4]
#define PART(four, i) (i == 0 ? four.x : i == 1 ? four.y : i == 2 ? four.z : four.w)

// ADD_STAGED adds this thread's samples within its team's windows. The loads are volatile, so that the
// compiler does not move each under its test, where the sum would have to wait for it.
#define ADD_STAGED(test_from, test_to) UNROLL for (int w = 0; w < WINDOWS; w += 4) {        \
    const int4 four_offsets = FOUR(offsets), four_bounds = FOUR(bounds);                    \
    UNROLL for (int i = 0; i < 4 && w + i < WINDOWS; i++) {                                 \
        const int offset = PART(four_offsets, i), both = PART(four_bounds, i);              \
        const int from = (test_to ? both & 0xffff : both) - lane, to = (both >> 16) - lane; \
        highest = max(highest, offset);                                                     \
        UNROLL for (int k = 0; k < OWN; k++) {                                              \
            const float v = ((const volatile float *)(lanes + offset))[32 * k];             \
            if ((!test_from || STARTED) && (!test_to || NOT_ENDED)) ADD((w + i) % TRACES, k, v); } } }
#define STARTED (32 * k >= REACH || 32 * k >= from)
#define NOT_ENDED (32 * k + 32 <= FIRST_END || 32 * k < to)
#define ADD(t, k, v) sum[t][k] += v, squares[t][k] = fmaf(v, v, squares[t][k])

// EACH_LOAD runs a statement for this thread's vectors v of the staged trace that it loads.
#define EACH_LOAD(statement) UNROLL for (int l = 0; l < LOADS; l++) { \
    const int v = l * LOADERS + item % LOADERS;                       \
    if (loads && (l < LOADS - 1 || v < SPAN / WIDTH) && (unsigned)first - HALO + v * WIDTH < SAMPLES) statement; }

// FETCH starts to load the traces from ahead on, and their windows.
#define AHEAD ((const VECTOR *)(prestack + ahead * SAMPLES + (first - HALO)))
#define FETCH                                                         \
    EACH_LOAD(next[l] = AHEAD[(INDEX)loaded * (SAMPLES / WIDTH) + v]) \
    if (lane < WINDOWS) next_start = start[window + ahead], next_count = count[window + ahead], next_shift = shift[window + ahead];

extern "C" __global__ void __launch_bounds__(LOCAL_X, BLOCKS)
moveout(INDEX traces_in, INDEX traces_out, const float *__restrict__ prestack,
        const int *__restrict__ start, const int *__restrict__ count, const int *__restrict__ shift,
        float *__restrict__ stack, float *__restrict__ power) {
    __shared__ VECTOR staged[(STAGED * SPAN + TILE + 4) / WIDTH];
    __shared__ int offsets[TEAMS][PADDED] __attribute__((aligned(16)));
    __shared__ int bounds[TEAMS][PADDED] __attribute__((aligned(16)));
    const int item = threadIdx.x, lane = item % 32, team = item / 32, loaded = item / LOADERS;
    const bool loads = LOCAL_X % STAGED == 0 || loaded < STAGED;
    const INDEX groups = (traces_out + TEAMS * TRACES - 1) / (TEAMS * TRACES), j = (blockIdx.x % groups * TEAMS + team) * TRACES;
    // The tiles at the ends cost more, so they go first.
    const int order = blockIdx.x / groups, first = (order % 2 ? TILES - 1 - order / 2 : order / 2) * TILE;
    const bool has_starts = first < REACH, has_ends = first > SAMPLES - REACH - TILE;
    // The first threads of a team each prepare one of its windows.
    const INDEX window = min(j + lane % TRACES, traces_out - 1) * traces_in + lane / TRACES;
    const char *lanes = (const char *)staged + 4 * lane;
    float sum[TRACES][OWN] = {{0}}, squares[TRACES][OWN] = {{0}};
    float *zeros = (float *)staged + STAGED * SPAN;
    for (int i = item; i <= TILE; i += LOCAL_X) zeros[i] = 0;
    VECTOR next[LOADS];
    int next_start = 0, next_count = 0, next_shift = 0;

    // Each turn stages the traces from x on, starts to load those after them, and adds the
    // staged ones meanwhile. The last turn's traces overlap the turn's before, and skip those.
    INDEX ahead = 0;
    FETCH
#pragma unroll 1
    for (INDEX done = 0; done < traces_in; done += STAGED) {
        const INDEX x = ahead;
        const int from = max(next_start - first, 0), to = min(next_start + next_count - first, TILE);
        const bool empty = lane / TRACES < (int)(done - x) || from >= to;
        const bool odd = next_shift < -HALO || next_shift > HALO ||
                         from > (has_starts ? REACH : 0) || to < (has_ends ? FIRST_END : TILE);
        const int offset = empty ? EMPTY : odd ? ODD : 4 * (lane / TRACES * SPAN + HALO + next_shift);
        __syncthreads();
        EACH_LOAD(staged[loaded * (SPAN / WIDTH) + v] = next[l])
        if (lane < WINDOWS) offsets[team][lane] = offset, bounds[team][lane] = has_ends ? (unsigned)to << 16 | min(from, TILE) : from;
        ahead = min(done + STAGED, traces_in - STAGED);
        FETCH
        __syncthreads();
        // A turn with no branch in it lets the loads run well ahead of the sums.
        int highest = 0;
        if (TILE + 2 * REACH > SAMPLES && has_starts && has_ends) ADD_STAGED(true, true) // only in a short trace
        else if (has_starts) ADD_STAGED(true, false)
        else if (has_ends) ADD_STAGED(false, true)
        else ADD_STAGED(false, false)
        // The odd windows, if there are any.
#pragma unroll 1
        for (int s = 0; highest == ODD && s < STAGED; s++) UNROLL for (int t = 0; t < TRACES; t++) {
            if (offsets[team][s * TRACES + t] != ODD) continue;
            const INDEX w = min(j + t, traces_out - 1) * traces_in + x + s;
            const float *from_trace = prestack + ((x + s) * SAMPLES + first + lane + shift[w]);
            const int from = start[w] - first - lane, to = from + count[w];
            UNROLL for (int k = 0; k < OWN; k++) if (32 * k >= from && 32 * k < to) {
                const float v = from_trace[32 * k];
                ADD(t, k, v);
            }
        }
    }
    UNROLL for (int t = 0; t < TRACES; t++) UNROLL for (int k = 0; k < OWN; k++) {
        const INDEX r = (INDEX)first + lane + 32 * k;
        if (j + t < traces_out && r < SAMPLES) {
            stack[(j + t) * SAMPLES + r] = sum[t][k];
            power[(j + t) * SAMPLES + r] = squares[t][k];
        }
    }
}
