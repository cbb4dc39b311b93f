# Inputs and the right answer from NumPy (make_data.py), and weights in constant memory.
name: filter
cuda:   {source: filter.cu, kernel: filter}
opencl: {source: filter.cl, kernel: filter}
sizes:
  n: 1000
global: n
local: [64, 256]
args:
  - {name: n, type: int, value: n}
  - {name: signal, type: float, count: n, role: in, fill: "signal_{n}.npy"}
  - {name: filtered, type: float, count: n, role: out, expect: "filtered_{n}.npy"}
  - {name: weights, type: float, count: 5, role: in, fill: weights.npy, symbol: weights}
