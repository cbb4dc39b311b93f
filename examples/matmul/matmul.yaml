# Two variants of a matrix product. The naive one is the reference for the tiled one.
name: matmul
cuda:   {source: matmul.cu}
opencl: {source: matmul.cl}
sizes: [m, n, k]
cases: [100x37x53, 256x256x256]
args:
  - {name: m, type: int, value: m}
  - {name: n, type: int, value: n}
  - {name: k, type: int, value: k}
  - {name: a, type: float, count: m*k, role: in}
  - {name: b, type: float, count: k*n, role: in}
  - {name: c, type: float, count: m*n, role: out}
flops: 2*m*n*k
reference: naive
variants:
  naive:
    kernel: naive
    global: [n, m]
    local: [16x16]
  tiled:
    kernel: tiled
    global: [n, "ceildiv(m, ROWS)"]
    local: [32x8]
    params: {DEPTH: [16, 32], ROWS: [4, 1]}
