"""The reference. It is given a folder with a .npy file for each argument, and overwrites y.npy.

With NumPy, load and save would be numpy.load and numpy.save. This runs on any Python 3.
"""
import array
import pathlib
import statistics
import sys

folder = pathlib.Path(sys.argv[1])


def load(name):
    """Returns a file's header, which is its first line, and its floats."""
    data = (folder / name).read_bytes()
    start = data.index(b"\n", 10) + 1
    return data[:start], array.array("f", data[start:])


header, x = load("x.npy")
padded = x[:1] + x + x[-1:]
y = array.array("f", (statistics.median(padded[i:i + 3]) for i in range(len(x))))
(folder / "y.npy").write_bytes(header + y.tobytes())
