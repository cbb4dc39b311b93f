// Right kernels that use the language's features.

KERNEL(state_spaces, 3, 70) {
    __shared__ int tile[70];
    extern __shared__ int dynamic[];
    int own[9];
    for (int k = 0; k < 9; k++) own[k] = a[k] * T;
    tile[T] = I;
    if (T < 64) dynamic[T] = -T;
    __syncthreads();
    int *anywhere = T % 3 == 0 ? tile : T % 3 == 1 ? own : a;
    assert(__isShared(anywhere) == (T % 3 == 0) && __isLocal(anywhere) == (T % 3 == 1) && __isGlobal(anywhere) == (T % 3 == 2));
    assert(anywhere[a[5]] == (T % 3 == 0 ? I - T + 5 : T % 3 == 1 ? 5 * T : 5));
    assert(dynamic[a[63]] == -63);
}

__constant__ short weights[4] = {1, -2, 3, -4};
__device__ int seven = 7;
__device__ int *to_seven = &seven;
KERNEL(variables, 1, 4) {
    assert(weights[T] == (T % 2 ? -T - 1 : T + 1));
    assert(*to_seven == 7);
}

KERNEL(vectors_and_narrow_numbers, 2, 32) {
    int4 v = ((int4 *)a)[I];
    assert(v.x == 4 * I && v.w == 4 * I + 3);
    ((char4 *)b)[I] = make_char4(-1, 2, -3, I);
    __syncthreads();
    assert(((signed char *)b)[4 * (I ^ 1) + 2] == -3 && ((unsigned short *)b)[2 * (I ^ 1)] == 0x02FF);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL(recursion, 1, 12) {
    int x = 0, y = 1;
    for (int k = 0; k < T; k++) y += x, x = y - x;
    assert(fibonacci(T) == x);
}

struct Shape { __device__ virtual int area(int) const = 0; };
struct Square : Shape { __device__ int area(int n) const override { return n * n; } };
struct Strip : Shape { __device__ int area(int n) const override { return n; } };
KERNEL(virtual_calls, 1, 40) {
    Square square;
    Strip strip;
    const Shape *shapes[] = {&square, &strip};
    assert(shapes[a[T] % 2]->area(T) == (T % 2 ? T : T * T));
}

struct Row { char tag; double cells[5]; };
__device__ __noinline__ Row doubled(Row row, int k) {
    row.cells[k] *= 2;
    return row;
}
KERNEL(structs_by_value, 1, 5) {
    Row row;
    row.tag = 'r';
    for (int k = 0; k < 5; k++) row.cells[k] = k + 1;
    Row result = doubled(row, T);
    assert(result.tag == 'r' && result.cells[T] == 2 * T + 2 && row.cells[T] == T + 1);
    ((Row *)u)[T] = result;
}

KERNEL(library_of_mathematics, 1, 32) {
    double x = a[T] * 1e7 + 0.25;
    assert(fabs(sin(x) * sin(x) + cos(x) * cos(x) - 1) < 1e-14);
    float y = a[T] + 1;
    assert(fabsf(powf(y, 2.5f) / expf(2.5f * logf(y)) - 1) < 1e-5f);
    assert(fabsf(tanf(y * 1e6f) * cosf(y * 1e6f) - sinf(y * 1e6f)) < 1e-5f);
}

KERNEL(heap, 2, 40) {
    int *own = new int[T + 1];
    for (int k = 0; k <= T; k++) own[k] = k;
    assert(own[a[T]] == T);
    delete[] own;
    assert(malloc(size_t(a[1]) << 30) == nullptr);
}

KERNEL(shuffles, 1, 64) {
    int lane = T % 32;
    assert(__shfl_sync(~0u, T, 3, 8) == (T & ~7) + 3);
    assert(__shfl_up_sync(~0u, T, 2, 16) == (T % 16 < 2 ? T : T - 2));
    assert(__shfl_down_sync(~0u, T, 5) == (lane > 26 ? T : T + 5));
    assert(__shfl_xor_sync(~0u, T * 0.5, 9) == (T ^ 9) * 0.5);
    if (lane < 16) assert(__shfl_sync(0xFFFF, T, 15) == T - lane + 15);
}

KERNEL(votes_and_matches, 1, 32) {
    assert(__ballot_sync(~0u, T % 4 == 0) == 0x11111111);
    assert(__any_sync(~0u, T == 31) && !__all_sync(~0u, T != 31) && __uni_sync(~0u, T < 32));
    assert(__all_sync(T < 16 ? 0xFFFF : 0xFFFF0000, T < 16) == (T < 16));
    assert(__match_any_sync(~0u, (long long)(T / 8) << 40) == 0xFFu << (T & 24));
    int same;
    assert(__match_all_sync(~0u, a[7], &same) == ~0u && same);
    assert(__match_all_sync(~0u, T, &same) == 0 && !same);
}

KERNEL(lanes_meet_again_after_a_loop, 1, 32) {
    int sum = 0;
    for (int k = 0; k < a[T]; k++) sum += a[k] % 3 ? k : fibonacci(k % 5);
    b[T] = sum;
    assert(__activemask() == ~0u);
}

__device__ __noinline__ int from_next(int value) { return __shfl_xor_sync(~0u, value, 1); }
KERNEL(shuffle_from_two_branches, 1, 32) {
    if (T % 2) assert(from_next(T) == T - 1);
    else assert(__shfl_xor_sync(~0u, T, 1) == T + 1);
}

KERNEL(barriers_that_reduce, 2, 100) {
    assert(__syncthreads_count(T % 10 == 0) == 10);
    assert(__syncthreads_or(T == 99) && !__syncthreads_and(T != 99));
}

KERNEL(producer_and_consumer, 1, 96) {
    __shared__ int box[32];
    for (int round = 0; round < 3 && T < 64; round++) {
        if (T < 32) {
            box[T] = round + T;
            asm volatile("bar.arrive 1, 64;" ::: "memory");
            asm volatile("bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            assert(box[63 - T] == round + 63 - T);
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
}

KERNEL(wait_for_the_clock, 1, 1) {
    long long start = clock64();
    while (clock64() - start < 1000000) __nanosleep(10);
}

KERNEL(failed_assertion, 2, 64) {
    assert(I != 70); //! failed assertion
    __syncthreads();
    if (I == 3) __trap(); //! trap
}

__device__ __noinline__ int forever(int n) { return n == seven ? 0 : forever(n + 2) / 3 + n; } //! trap
KERNEL(endless_recursion, 1, 1) { b[0] = forever(a[0]); }
