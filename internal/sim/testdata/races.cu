// Accesses that are ordered, and accesses that only seem to be.

KERNEL(between_blocks, 8, 1) { b[0] += a[1]; } //! race

KERNEL(first_and_last_block, 64, 32) {
    if (I == 0) u[0] = b[5]; //! race
    if (I == 2047) b[5] = 1; //! race
}

KERNEL(through_a_pointer_from_memory, 16, 32) {
    __shared__ int *volatile target;
    if (T == 0) target = a;
    __syncthreads();
    int value = a[I + 32]; //! race
    target[I] = value; //! race
}

KERNEL(missing_barrier, 1, 64) {
    __shared__ int tile[64];
    tile[T] = T; //! race
    b[T] = T < 32 ? 0 : tile[T - 32]; //! race
}

KERNEL(missing_second_barrier, 1, 64) {
    __shared__ int tile[64];
    for (int k = 0; k < a[2]; k++) {
        tile[T] = T + k; //! race
        __syncthreads();
        b[T] += tile[63 - T]; //! race
    }
}

KERNEL(one_of_many_readers, 1, 128) {
    u[T] = a[0]; //! race
    __syncwarp();
    if (T == 127) a[0] = 5; //! race
}

__device__ int mailbox;
KERNEL(loads_that_the_compiler_takes_out_of_conditions, 2, 64) {
    __shared__ int own, flag;
    if (T == 0) own = flag = a[3];
    if (I == 0) mailbox = a[4];
    asm volatile("" ::: "memory");
    int value = a[T];
    if (T == a[0]) value += own;
    b[I] = I != a[0] ? value : mailbox;
    if (T == a[0] && flag > 2) u[I] = 1;
}

KERNEL(load_under_a_condition_that_holds, 1, 64) {
    __shared__ int own;
    if (T == 0) own = a[3]; //! race
    asm volatile("" ::: "memory");
    b[T] = T == a[40] ? own : 0; //! race
}

KERNEL(barrier_orders_global_memory, 4, 64) {
    b[I] = I;
    __syncthreads();
    assert(b[I ^ 63] == (I ^ 63));
}

KERNEL(neighbouring_bytes, 16, 3) { ((char *)b)[I] = I; }

KERNEL(byte_of_a_vector, 2, 1) {
    if (I == 0) *(int4 *)b = make_int4(1, 2, 3, 4); //! race
    else u[0] = ((char *)b)[13]; //! race
}

KERNEL(volatile_is_not_enough, 1, 32) {
    __shared__ volatile int sums[32];
    sums[T] = T;
    __syncwarp();
    for (int half = 16; half; half /= 2)
        if (T < half) sums[T] += sums[T + half]; //! race
}

KERNEL(syncwarp_is, 1, 48) {
    __shared__ int sums[64];
    sums[T] = 1;
    unsigned mask = T < 32 ? ~0u : 0xFFFF;
    for (int half = 8; half; half /= 2) {
        __syncwarp(mask);
        if (T % 16 < half) sums[T] += sums[T + half];
    }
    assert(T % 16 || sums[T] == 16);
}

KERNEL(syncwarp_of_the_wrong_lanes, 1, 32) {
    b[T] = T; //! race
    __syncwarp(T < 16 ? 0xFFFF : 0xFFFF0000);
    u[T] = b[T ^ 1];
    u[T + 32] = b[T ^ 16]; //! race
}

KERNEL(syncwarp_hands_on, 1, 3) {
    if (T == 0) b[0] = 9;
    if (T < 2) __syncwarp(3);
    if (T > 0) __syncwarp(6);
    if (T == 2) assert(b[0] == 9);
}

KERNEL(syncwarp_does_not_reach_other_warps, 1, 64) {
    b[T] = T; //! race
    __syncwarp();
    u[T] = b[T ^ 32]; //! race
}

KERNEL(one_value, 4, 64) { b[0] = 1; } //! note of same value stored

KERNEL(one_value_read_back, 1, 64) {
    __shared__ int size[2];
    size[a[0]] = a[9]; //! note of same value stored
    b[T] = size[b[100]];
}

KERNEL(atomics, 32, 64) {
    atomicAdd((float *)b, 1.0f / (I + 1));
    atomicMax(b + 1, I);
    atomicAdd((unsigned long long *)b + 1, I);
}

KERNEL(tickets, 8, 64) { u[atomicAdd(b, 1)] = I; }

KERNEL(loop_of_compare_and_swap, 4, 64) {
    int old = b[0], expected;
    do {
        expected = old;
        old = atomicCAS(b, expected, __float_as_int(__int_as_float(expected) + 1));
    } while (old != expected);
}

KERNEL(atomic_and_plain_read, 4, 1) {
    if (b[0] < I + 1) //! race
        atomicMax(b, I + 1); //! race
}

KERNEL(atomic_and_plain_write, 2, 32) {
    if (I == 0) b[0] = 0; //! race
    __syncthreads();
    atomicAdd(b, 1); //! race
}

KERNEL(atomics_then_a_barrier, 4, 64) {
    atomicAdd(b + blockIdx.x, 1);
    __syncthreads();
    assert(b[blockIdx.x] == 64);
}

KERNEL(scope_too_narrow, 2, 32) { atomicAdd_block(b, 1); } //! race

KERNEL(scope_wide_enough, 2, 64) { atomicAdd_block(b + blockIdx.x, 1); }

KERNEL(lock, 6, 70) {
    while (atomicCAS(b, 0, 1) != 0) {}
    __threadfence();
    b[1] += 1;
    u[b[1]] = I;
    __threadfence();
    atomicExch(b, 0);
}

KERNEL(lock_in_shared_memory, 2, 70) {
    __shared__ int lock, count;
    if (T == 0) lock = count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence_block();
    count++;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    assert(count == 70);
}

KERNEL(lock_for_a_whole_block, 5, 64) {
    if (T == 0) while (atomicCAS(b, 0, 1) != 0) {}
    __syncthreads();
    a[(T + blockIdx.x) % 64] += 1;
    __threadfence();
    __syncthreads();
    if (T == 0) atomicExch(b, 0);
}

KERNEL(lock_with_a_narrow_fence, 2, 1) {
    while (atomicCAS(b, 0, 1) != 0) {}
    a[1] += 1; //! race
    __threadfence_block();
    atomicExch(b, 0);
}

KERNEL(last_block_sums, 50, 32) {
    __shared__ bool last;
    if (T == 0) {
        u[blockIdx.x] = 2;
        __threadfence();
        last = atomicInc((unsigned *)b, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!last) return;
    int sum = 0;
    for (int k = 0; k < gridDim.x; k++) sum += u[k];
    assert(sum == 100);
    if (T == 0) b[0] = 0;
}

KERNEL(last_block_without_a_fence, 50, 1) {
    u[I] = 2; //! race
    if (atomicAdd(b, 1) == gridDim.x - 1) b[1] = u[7]; //! race
}

KERNEL(fence_too_early, 2, 1) {
    __threadfence();
    u[I] = 2; //! race
    if (atomicAdd(b, 1) == 1) b[1] = u[0]; //! race
}

KERNEL(first_block_waits_for_the_last, 40, 32) {
    volatile int *flag = b;
    if (I == 1279) {
        u[0] = 42;
        __threadfence();
        *flag = 1;
    }
    if (I == 0) {
        while (*flag == 0) {}
        __threadfence();
        assert(u[0] == 42);
        b[0] = 0;
    }
}

KERNEL(flag_without_a_fence, 2, 1) {
    volatile int *flag = b, *data = u;
    if (I == 1) {
        *data = 42; //! race
        *flag = 1; //! race
    } else {
        while (*flag == 0) {} //! race
        a[0] = *data; //! race
    }
}

KERNEL(each_lane_waits_for_the_next, 1, 64) {
    while (atomicAdd(b, 0) != 63 - T) {}
    atomicAdd(b, 1);
}

KERNEL(barrier_of_the_grid, 20, 64) {
    for (int round = 1; round <= 3; round++) {
        u[round % 2 * 2048 + I] = round;
        __syncthreads();
        if (T == 0) {
            __threadfence();
            atomicAdd(b, 1);
            while (*(volatile int *)b < round * gridDim.x) {}
        }
        __syncthreads();
        assert(u[round % 2 * 2048 + 1279 - I] == round);
    }
}
