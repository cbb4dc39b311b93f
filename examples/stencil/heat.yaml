# An iterated stencil in two dimensions, with local memory.
name: heat
cuda:   {source: heat.cu, kernel: heat}
opencl: {source: heat.cl, kernel: heat}
sizes: [width, height]
cases: [100x37, 512x512]
global: [width, height]
local: [16x16, 32x8]
defines: {RATE: 0.2f, PASSES: 10}
steps:
  - {repeat: PASSES, swap: [a, b]}  # after an even number of passes the result is in a
args:
  - {name: width, type: int, value: width}
  - {name: height, type: int, value: height}
  - name: a
    type: float
    count: width*height
    role: inout
    # This wave keeps its shape, and fades by a known factor in each pass.
    fill: 2 + cos(9*pi*(i % width + 0.5)/width) * cos(5*pi*(div(i, width) + 0.5)/height)
    expect: 2 + (a[i] - 2) * (1 - RATE*(4 - 2*cos(9*pi/width) - 2*cos(5*pi/height)))^PASSES
  - {name: b, type: float, count: width*height, role: scratch}
bytes: 8*width*height*PASSES
flops: 7*width*height*PASSES
