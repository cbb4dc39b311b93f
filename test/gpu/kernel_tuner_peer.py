"""Gives Kernel Tuner the work that benchmark.py gives twinbench, verified likewise."""
import sys
from pathlib import Path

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


def matmul() -> None:
    n = 1024
    a, b = np.random.default_rng(1).random((2, n, n), dtype=np.float32)
    source = (Path(__file__).parent / "examples/matmul/matmul.cu").read_text()
    space = {"LOCAL_X": [16, 32, 64], "LOCAL_Y": [2, 4, 8, 16], "DEPTH": [8, 16, 32, 64], "ROWS": [1, 2, 4, 6, 8]}
    results, _ = tune_kernel("tiled", source, (n, n), [*np.int32([n, n, n]), a, b, np.zeros_like(a)], space, block_size_names=["LOCAL_X", "LOCAL_Y"],
                             grid_div_y=["LOCAL_Y", "ROWS"], answer=[None] * 5 + [a @ b], atol=1e-3, lang="cupy", quiet=True)
    print(len(results), "configurations")


if __name__ == "__main__":
    {"triad": triad, "matmul": matmul}[sys.argv[1]]()
