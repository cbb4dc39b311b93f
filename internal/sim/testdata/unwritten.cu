// Reads of what nothing wrote, where it matters and where it does not.

KERNEL(global_copied, 1, 32) { b[T] = u[T]; } //! unwritten read

KERNEL(global_added_to, 4, 32) { atomicAdd(u, 1); } //! unwritten read

KERNEL(global_exchanged, 1, 32) { atomicExch(u + T, 1); }

KERNEL(one_slot_copied, 1, 32) {
    __shared__ int slots[32];
    if (T < 31) slots[T] = T;
    __syncthreads();
    b[T] = slots[T ^ 1]; //! unwritten read
}

KERNEL(maximum_of_unset_slots, 1, 64) {
    __shared__ float slots[64];
    if (T < 50) slots[T] = a[T];
    __syncthreads();
    for (int half = 32; half; half /= 2) {
        if (T < half) slots[T] = fmaxf(slots[T], slots[T + half]); //! unwritten read
        __syncthreads();
    }
    if (T == 0) b[0] = slots[0];
}

KERNEL(tally_never_cleared, 1, 64) {
    __shared__ int tally[16];
    atomicAdd(&tally[a[T] % 16], 1); //! unwritten read
    __syncthreads();
    if (T < 16) atomicAdd(b + T, tally[T]);
}

KERNEL(decides_a_branch, 1, 1) {
    int own[8];
    for (int k = 0; k < a[4]; k++) own[k] = k;
    if (own[a[5]] == 12345) b[0] = 1; //! unwritten read
}

KERNEL(goes_into_an_address, 1, 1) { b[u[0] & 7] = 1; } //! unwritten read

KERNEL(variable_never_set, 1, 1) {
    int sum;
    for (int k = 0; k < a[3]; k++) sum = sum * 3 + a[k]; //! unwritten read
    b[0] = sum;
}

KERNEL(passed_through_a_shuffle, 1, 32) {
    if (T < 16) u[T] = T;
    int value = ((volatile int *)u)[T]; //! unwritten read
    value = __shfl_down_sync(~0u, value, 16);
    if (T == 0) b[0] = value;
}

KERNEL(computed_and_dropped, 1, 64) {
    __shared__ float slots[65];
    if (T < 50) slots[T] = T;
    __syncthreads();
    float sum = slots[T] * 2 + slots[T + 1];
    __syncthreads();
    slots[T] = sum;
    __syncthreads();
    if (T < 49) b[T] = slots[48 - T];
}

KERNEL(masked_away, 1, 32) {
    int value = ((volatile int *)u)[T];
    b[T] = (value & a[0]) + (a[1] ? 5 : value);
}

struct Small { char tag; int value; };
struct Tail { double value; int tag; };
struct Gap { short tag; long long value; char last; };
struct __align__(16) Point { float x, y, z; };
template <class S> __device__ void through_shared(S *out, S *slots, int k) {
    __syncthreads();
    out[T] = slots[k];
}
KERNEL(padding_is_copied, 1, 32) {
    __shared__ Small small[32];
    __shared__ Tail tail[32];
    __shared__ Gap gap[32];
    __shared__ Point point[32];
    small[T].tag = small[T].value = tail[T].value = tail[T].tag = T;
    gap[T].tag = gap[T].value = gap[T].last = point[T].x = point[T].y = point[T].z = T;
    through_shared((Small *)u, small, a[T] ^ 1);
    through_shared((Tail *)(u + 256), tail, a[T] ^ 1);
    through_shared((Gap *)(u + 512), gap, a[T] ^ 1);
    through_shared((Point *)(u + 1024), point, a[T] ^ 1);
    __syncthreads();
    ((Gap *)b)[T] = ((Gap *)(u + 512))[T ^ 2];
    assert(((Small *)u)[T ^ 2].tag == (T ^ 3));
}

KERNEL(padding_is_copied_by_memcpy, 1, 1) {
    Gap *gap = (Gap *)u;
    gap->tag = gap->value = gap->last = 1;
    memcpy((char *)b + a[1], gap + a[0], sizeof(Gap));
}

struct Bits { unsigned low : 3, high : 9; };
KERNEL(bit_fields_are_set_in_turn, 1, 32) {
    ((Bits *)u)[T].low = T;
    __syncthreads();
    ((Bits *)u)[T].high = a[T];
}

KERNEL(bitmap_never_cleared, 1, 1) { u[0] |= 1 << a[3]; } //! unwritten read

KERNEL(half_a_word_is_used, 1, 1) {
    ((char *)u)[a[0]] = 1;
    b[0] = u[a[0]] + 1; //! unwritten read
}
