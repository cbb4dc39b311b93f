# Right at 4096x4096, and wrong at 4097x4097.
cuda: float-sides.cu
opencl: float-sides.cl
sizes: [rows, cols]
cases: [4097x4097]
global: rows*cols
local: 256
args:
  - {name: rows, type: float, value: rows}
  - {name: cols, type: float, value: cols}
  - {name: in, type: float, count: rows*cols, role: in, fill: i % 65521}
  - name: out
    type: float
    count: rows*cols
    role: out
    expect: in[(i % rows + div(rows, 2)) % rows + (div(i, rows) + div(cols, 2)) % cols * rows]
    tolerance: 0
