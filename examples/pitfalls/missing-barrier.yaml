# On a GPU the values are usually right, and only a checker sees the race.
cuda: missing-barrier.cu
opencl: missing-barrier.cl
sizes: {n: 256}
constraints: n % local_x == 0
global: n
local: 64
args:
  - {name: in, type: float, count: n, role: in}
  - {name: out, type: float, count: n, role: out, expect: "in[bitxor(i, 1)]"}
