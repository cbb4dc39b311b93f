# It overruns whenever rows > cols. Slack in an ordinary allocation hides that at 4x3.
cuda: wrong-stride.cu
opencl: wrong-stride.cl
sizes: {rows: 4, cols: 3}
constraints: rows >= cols
global: [rows, cols, rows]
local: 4x4x4
args:
  - {name: rows, type: int, value: rows}
  - {name: cols, type: int, value: cols}
  - {name: x, type: float, count: rows*cols, role: in}
  - {name: a, type: float, count: rows*cols*rows, role: out, expect: "x[i % (rows*cols)]"}
