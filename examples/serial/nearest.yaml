# Each site's distance to its nearest neighbour, with serial C++ as the reference.
name: nearest
cuda:   {source: nearest.cu, kernel: nearest}
opencl: {source: nearest.cl, kernel: nearest}
reference:
  source: serial.cpp
  call: "for (int i = 0; i < n; i++) gap[i] = nearest(i, sites, n);"
sizes:
  n: [100, 1000]
global: n
local: [64, 128]
args:
  - {name: n, type: int}
  - {name: sites, type: [{name: x, type: float}, {name: y, type: float}], count: n, role: in}
  - {name: gap, type: float, count: n, role: out}
flops: 6*n*n
