// Accesses to memory that is not theirs.

KERNEL(past_the_end, 2, 32) { b[4090 + I] = 1 + I; } //! out of bounds of b

KERNEL(before_the_start, 1, 32) { b[T] = a[T - 1]; } //! out of bounds of a

KERNEL(far_away, 1, 1) { a[(long long)a[1] << 33] = 1; } //! out of bounds of a

KERNEL(as_far_as_the_next_buffer, 1, 1) { a[(long long)a[1] << 38] = 1; } //! out of bounds of a

KERNEL(null_pointer, 1, 1) { b[0] = ((int **)b)[1][3]; } //! out of bounds

KERNEL(into_the_next_shared_array, 1, 32) {
    __shared__ int first[32], second[32];
    first[T] = second[T] = T;
    __syncthreads();
    b[T] = first[T + 1]; //! out of bounds of first
    b[T] += second[a[1] << 20]; //! out of bounds of second
}

KERNEL(past_dynamic_shared_memory, 1, 65) {
    extern __shared__ int dynamic[];
    dynamic[T] = T; //! out of bounds of dynamic
}

__constant__ int left[4], right[4];
KERNEL(into_the_next_constant_array, 1, 5) { b[T] = left[T] + right[T % 4]; } //! out of bounds of left

KERNEL(write_to_a_constant, 1, 1) { *(a[1] ? right : b) = 1; } //! write to read-only memory

KERNEL(outside_the_frame, 1, 9) {
    int own[8];
    for (int k = 0; k < 8; k++) own[k] = a[k];
    b[T] = own[T]; //! out of bounds of outside_the_frame
}

__device__ __noinline__ void keep(int **place, int n) {
    int own[4] = {n, n, n, n};
    *place = own + n;
}
KERNEL(frame_that_has_ended, 1, 1) {
    keep((int **)u, a[1]);
    b[0] = **(int **)u; //! out of bounds
}

KERNEL(frame_of_another_thread, 1, 2) {
    __shared__ int *posted;
    int own[4] = {a[0], a[1], a[2], a[3]};
    if (T == 0) posted = own;
    __syncthreads();
    b[T] = posted[a[1]]; //! out of bounds
}

KERNEL(misaligned, 1, 2) {
    int2 pair = *(int2 *)(a + T); //! misaligned access
    b[T] = pair.x + pair.y;
}

KERNEL(misuse_of_the_heap, 1, 2) {
    volatile int *own = (int *)malloc(8);
    own[2] = 1; //! out of bounds of the memory from malloc
    free((int *)own + 1); //! invalid free
    free((int *)own);
    b[T] = own[0]; //! use after free
    free((int *)own); //! invalid free
}

KERNEL(through_a_toolkit_header, 1, 1) {
    atomicAdd(b + 4096, 1); //! out of bounds of b
}

__device__ int element(const int *from, int k) { return from[k]; } //! out of bounds of a
KERNEL(in_an_inlined_function, 1, 1) { b[0] = element(a, 5000); }

KERNEL(index_overflows, 1, 64) {
    int scaled = T * (a[1000] * 40000); //! index overflowed 32 bits
    b[scaled / (a[999] * 40000)] = T; //! out of bounds of b
}

KERNEL(index_loses_bits, 1, 32) {
    int big = a[1] << 24;
    float rounded = big + T; //! index lost bits in a float
    b[int(rounded) - big] = T; //! race
}

KERNEL(hash_is_meant_to_overflow, 1, 32) {
    unsigned hash = a[T] * 2654435761u;
    u[T] = a[hash % a[100] + 4090]; //! out of bounds of a
}
