# An element-wise kernel that updates a buffer in place.
name: saxpy
cuda:   {source: saxpy.cu, kernel: saxpy}
opencl: {source: saxpy.cl, kernel: saxpy}
sizes:
  n: [1000, 1M]
global: [n]
local: [64, 128, 256]
args:
  - {name: n, type: int, value: n}
  - {name: a, type: float, value: 2.5}
  - {name: x, type: float, count: n, role: in}
  - {name: y, type: float, count: n, role: inout, expect: "a*x[i] + y[i]"}
bytes: 12*n
flops: 2*n
