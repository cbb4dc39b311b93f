# Turns a picture: from a filtered texture to a surface, held against the same arithmetic on plain pointers.
name: turn
cuda:   {source: turn.cu}
opencl: {source: turn.cl}  # its sampler argument gets the picture's modes
sizes: [width, height]
cases: [100x37, 512x512]
global: [width, height]
local: 16x16
args:
  - {name: picture, type: float, role: in, image: {shape: [width, height], filter: linear, address: clamp}}
  - {name: turned, type: float, role: out, image: {shape: [width, height]}}
  - {name: width, type: int}
  - {name: height, type: int}
  - {name: angle, type: float, value: 0.5}
variants:
  naive:   {kernel: turn_by_hand}
  texture: {kernel: turn}
reference: naive
bytes: 8*width*height
