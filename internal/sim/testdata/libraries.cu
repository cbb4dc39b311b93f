// Right kernels that use the toolkit's headers.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>
#include <curand_kernel.h>
namespace cg = cooperative_groups;

COOPERATIVE(grid_group, 30, 64) {
    for (int round = 0; round < 3; round++) {
        b[I] = I + round;
        cg::this_grid().sync();
        assert(b[1919 - I] == 1919 - I + round);
        cg::this_grid().sync();
    }
}

KERNEL(grid_group_in_a_plain_launch, 2, 32) { cg::this_grid().sync(); } //! trap

KERNEL(tiles, 2, 128) {
    auto block = cg::this_thread_block();
    auto tile = cg::tiled_partition<8>(block);
    assert(cg::reduce(tile, T, cg::plus<int>()) == (T & ~7) * 8 + 28);
    b[I] = T;
    tile.sync();
    assert(b[I ^ 7] == (T ^ 7));
    if (T % 3 == 0) {
        auto active = cg::coalesced_threads();
        assert(active.shfl(T, 0) == (T / 32 * 32 + 2) / 3 * 3);
    }
}

KERNEL(tiles_of_several_warps, 2, 128) {
    __shared__ cg::block_tile_memory<128> memory;
    auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
    b[I] = T;
    tile.sync();
    assert(cg::reduce(tile, b[I ^ 63], cg::plus<int>()) == (T & 64) * 64 + 2016);
    assert(tile.shfl(T, 3) == (T & 64) + 3);
}

KERNEL(release_and_acquire, 3, 1) {
    cuda::atomic_ref<int, cuda::thread_scope_device> turn(b[0]);
    while (turn.load(cuda::memory_order_acquire) != 2 - I) {}
    a[0] += 1;
    turn.store(3 - I, cuda::memory_order_release);
}

KERNEL(relaxed_is_not_enough, 2, 1) {
    cuda::atomic_ref<int, cuda::thread_scope_device> turn(b[0]);
    while (turn.load(cuda::memory_order_relaxed) != 1 - I) {}
    a[0] += 1; //! race
    turn.store(2 - I, cuda::memory_order_relaxed);
}

KERNEL(random_numbers, 1, 32) {
    curandState *state = (curandState *)u + T;
    curand_init(1234, T, 0, state);
    curandState own = *state;
    float sum = 0;
    for (int k = 0; k < 400; k++) sum += curand_uniform(&own) + curand_normal(&own) / 100;
    assert(sum > 175 && sum < 225);
    *state = own;
}
