# A reduction in two steps, from a templated kernel.
name: sum
cuda:   {source: sum.cu, kernel: "sum<float, LOCAL_X>"}
opencl: {source: sum.cl, kernel: sum}
sizes:
  n: [1000, 1M]
local: [256, 64]
constraints: ["bitand(local_x, local_x - 1) == 0"]  # the tree needs a power of two
args:
  - {name: n, type: int, value: n}
  - {name: groups, type: int, value: "ceildiv(n, 4*local_x)"}
  - {name: x, type: float, count: n, role: in}
  - {name: totals, type: float, count: groups, role: out, compare: sum, expect: "sum(k, 0, n, x[k])"}
  - {name: total, type: float, count: 1, role: out, expect: "sum(k, 0, n, x[k])", tolerance: {rel: 1e-5}}
steps:
  - {global: groups*local_x, args: [n, x, totals]}
  - {global: 256, local: 256, args: [groups, totals, total]}
bytes: 4*n
flops: n
