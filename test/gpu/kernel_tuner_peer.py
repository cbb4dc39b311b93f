"""Gives Kernel Tuner the work that benchmark.py gives twinbench, verified likewise."""
import sys

import numpy as np
from kernel_tuner import tune_kernel

TRIAD = """
extern "C" __global__ void triad(long long n, float scale, float *a, const float *b, const float *c) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + scale * c[i];
}"""


def triad() -> None:
    n = 2**24
    b, c = np.random.default_rng(1).random((2, n), dtype=np.float32)
    tune_kernel("triad", TRIAD, n, [np.int64(n), np.float32(0.4), np.zeros_like(b), b, c], {"block_size_x": list(range(32, 1025, 32))},
                answer=[None, None, b + np.float32(0.4) * c, None, None], lang="cupy", quiet=True)


if __name__ == "__main__":
    {"triad": triad}[sys.argv[1]]()
