# A helper returns a pointer to its own array. The compiler warns, and nobody reads it.
cuda: local-array.cu
opencl: local-array.cl
sizes: {n: 100}
global: n
local: 64
args:
  - {name: n, type: int, value: n}
  - {name: x, type: float, count: n, role: in}
  - {name: f2, type: float, count: n, role: out, expect: "2*(1 - sqrt(x[i]/2))"}
