// Threads that wait for others that never come.

KERNEL(some_leave_early, 1, 64) {
    if (T >= 50) return;
    __syncthreads(); //! divergent barrier
    b[T] = 1;
}

KERNEL(whole_blocks_leave_early, 4, 64) {
    if (blockIdx.x % 2) return;
    __syncthreads();
    b[I] = 1;
}

KERNEL(two_barriers, 1, 64) {
    if (T < 32) {
        b[T] = 1;
        __syncthreads(); //! divergent barrier
        u[T] = 3;
    } else {
        __syncthreads(); //! divergent barrier
        atomicAdd(a + T, 2);
    }
}

KERNEL(barrier_that_nobody_else_reaches, 1, 64) {
    if (T < 32) asm volatile("bar.sync 1, 64;"); //! deadlock
}

KERNEL(lanes_go_round_a_syncwarp, 1, 32) {
    if (T < a[16]) __syncwarp(); //! divergent warp operation
    b[T] = 1;
}

KERNEL(lanes_leave_before_a_vote, 1, 32) {
    if (T >= 20) return;
    b[T] = __ballot_sync(~0u, T & 1); //! note of divergent warp operation
}

KERNEL(lanes_wait_at_a_barrier_instead, 1, 32) {
    if (T < 16) b[T] = __any_sync(~0u, T); //! divergent warp operation
    __syncthreads();
}

KERNEL(lane_outside_its_mask, 1, 32) { __syncwarp(0xFFFF); } //! divergent warp operation

KERNEL(shuffle_from_an_absent_lane, 1, 20) { b[T] = __shfl_down_sync(~0u, T, 4); } //! divergent warp operation

KERNEL(unused_shuffle_from_an_absent_lane, 1, 20) {
    int next = __shfl_down_sync(~0u, T, 4);
    if (T < 16) b[T] = next;
}

KERNEL(lock_never_given_back, 2, 2) {
    while (atomicCAS(b, 0, 1) != 0) {} //! deadlock
}

__device__ __noinline__ bool taken(int *lock) { return atomicCAS(lock, 0, 1); }
KERNEL(lock_taken_through_a_call, 1, 2) {
    while (taken(b)) {} //! deadlock
}

KERNEL(more_blocks_wait_than_can_run, 4300, 1) {
    atomicAdd(b, 1);
    while (*(volatile int *)b < gridDim.x) {} //! deadlock
}

KERNEL(flag_that_is_read_once, 1, 1) {
    while (b[0] == 0) asm volatile(""); //! deadlock
}

KERNEL(wait_that_gives_up, 1, 1) {
    int tries = 0;
    while (*(volatile int *)b == 0 && tries < 100000) tries++;
    assert(tries == 100000);
}

KERNEL(long_loop, 2, 33) {
    unsigned x = T;
    for (int k = 0; k < a[100] * 400; k++) x = x * x + k;
    __syncthreads();
    b[I] = x;
}
