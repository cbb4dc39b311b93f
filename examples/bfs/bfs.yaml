# A breadth-first search: two kernels in a loop that ends when a pass finds no new node.
name: bfs
cuda:   {source: bfs.cu}
opencl: {source: bfs.cl}
sizes:
  n: [1000, 64K]
global: n
local: 256
steps:
  - repeat: n               # no search needs more passes
    until: changed[0] == 0  # read after each pass, outside the time
    reset: changed          # gets its fill again before each pass
    steps:
      - {kernel: expand, args: [n, first, edges, depth, level, next]}
      - {kernel: settle, args: [n, depth, level, next, changed]}
args:
  - {name: n, type: int}
  - {name: level, type: int, value: pass}
  - {name: first, type: int, count: n + 1, fill: 3*i}
  - name: edges  # each node leads to its two children in a binary tree, and back to some earlier node
    type: int
    count: 3*n
    fill: "i % 3 < 2 && 2*div(i, 3) + i % 3 + 1 < n ? 2*div(i, 3) + i % 3 + 1 : rand()*div(i, 3)"
  - {name: depth, type: int, count: n, role: inout, fill: "i == 0 ? 0 : -1", expect: floor(log2(i + 1.5))}
  - {name: next, type: char, count: n, role: scratch, fill: 0}
  - {name: changed, type: int, count: 1, role: scratch, fill: 0}
