# The state is allocated for one block, and written by all of them.
cuda: one-block-of-state.cu
opencl: one-block-of-state.cl
sizes: {n: 100}
global: n
local: 64
args:
  - {name: n, type: int, value: n}
  - {name: state, type: uint, count: local_x, role: scratch}
  - {name: x, type: float, count: n, role: out, expect: "div((1664525*i + 1013904223) % 2^32, 256) / 2^24"}
