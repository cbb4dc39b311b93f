# A struct of the sources, by its name. It has 28 bytes in CUDA and 48 in OpenCL, and the run says so.
name: drift
cuda:   {source: drift.cu, kernel: drift}
opencl: {source: drift.cl, kernel: drift}
sizes:
  n: 1000
global: n
local: [64, 256]
args:
  - {name: n, type: int, value: n}
  - {name: dt, type: float, value: 0.01}
  - name: p
    type: Particle
    count: n
    role: inout
    fill: {velocity: "2*rand() - 1", bounces: 0}
    expect: {position: "p[i].position + dt*p[i].velocity", "*": "p[i]"}
