# A median filter, with a Python script as the reference.
name: median
cuda:   {source: median.cu, kernel: median}
opencl: {source: median.cl, kernel: median}
reference: {command: [python3, median.py]}
sizes:
  n: [1000, 64K]
global: n
local: [64, 256]
args:
  - {name: n, type: int}
  - {name: x, type: float, count: n, role: in}
  - {name: y, type: float, count: n, role: out}
bytes: 8*n
