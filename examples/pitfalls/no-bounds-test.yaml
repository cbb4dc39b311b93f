# The launch is rounded up to whole groups, as it must be, but the kernel does not test its index.
cuda: stack.cu
opencl: stack.cl
sizes: {samples: 100, traces_in: 50, traces_out: 40}
local: 64
global: samples*traces_out
args:
  - {name: samples, type: int, value: samples}
  - {name: traces_in, type: int, value: traces_in}
  - {name: traces, type: float, count: samples*traces_in, role: in}
  - name: stacked
    type: float
    count: samples*traces_out
    role: out
    expect: div(i, samples) * sum(x, 0, traces_in, traces[x*samples + i % samples])
