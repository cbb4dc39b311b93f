# No vertex is strictly inside a point's bisector with itself, so every cell comes back empty.
cuda: own-bisector.cu
opencl: own-bisector.cl
sizes: {n: 50}
global: n
local: 32
args:
  - {name: n, type: int, value: n}
  - {name: px, type: float, count: n, role: in}
  - {name: py, type: float, count: n, role: in}
  - {name: area, type: float, count: n, role: out, compare: sum, expect: 1, tolerance: 1e-4}
