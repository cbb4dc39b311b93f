package ptxforms

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/sim/arith"
)

// SamplingKernel is the CUDA kernel "sample". It takes a texture, [Sampling.Axes], points, and room for channels.
const SamplingKernel = `
extern "C" __global__ void sample(cudaTextureObject_t t, int axes, const float3* points, float4* out) {
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	float3 p = points[i];
	out[i] = axes == 1 ? tex1D<float4>(t, p.x)
	       : axes == 2 ? tex2D<float4>(t, p.x, p.y)
	       : axes == 3 ? tex3D<float4>(t, p.x, p.y, p.z) : texCubemap<float4>(t, p.x, p.y, p.z);
}
`

// Sampling is a texture of four channels, and points to sample it at.
type Sampling struct {
	Name   string
	Spec   backend.ImageSpec
	Texels []byte
	Points []float32 // three numbers for each of the [Cases]

	stored arith.Storage
}

// Axes returns the number of the texture's axes, or 0 for a cubemap.
func (s Sampling) Axes() int32 {
	if s.Spec.Form == backend.ImageCubemap {
		return 0
	}
	return int32(len(s.Spec.Shape))
}

type texelKind struct {
	name  string
	texel backend.Texel
}

var texelKinds = []texelKind{
	{"float", backend.Texel{Channels: 4, ChannelBytes: 4, Real: true, Signed: true}},
	{"half", backend.Texel{Channels: 4, ChannelBytes: 2, Real: true, Signed: true}},
	{"uchar", backend.Texel{Channels: 4, ChannelBytes: 1, Scaled: true}},
	{"ushort", backend.Texel{Channels: 4, ChannelBytes: 2, Scaled: true}},
	{"char", backend.Texel{Channels: 4, ChannelBytes: 1, Scaled: true, Signed: true}},
	{"short", backend.Texel{Channels: 4, ChannelBytes: 2, Scaled: true, Signed: true}},
}

// Samplings returns every sort of texel under every sampler, in one to three axes, and then long rows and cubemaps.
func Samplings() []Sampling {
	var all []Sampling
	add := func(kind texelKind, form backend.ImageForm, shape backend.Dims, mode backend.AddressMode, normalized bool) {
		for _, linear := range []bool{false, true} {
			sampler := backend.Sampler{Linear: linear, Normalized: normalized}
			for axis := range shape {
				sampler.Address[axis] = mode
			}
			use := backend.ImageUse{Form: form, Sees: backend.Reals}
			all = append(all, newSampling(kind, backend.ImageSpec{ImageUse: use, Shape: shape, Sampler: sampler}))
		}
	}
	for _, kind := range texelKinds {
		for axes, form := range []backend.ImageForm{backend.Image1D, backend.Image2D, backend.Image3D} {
			shape := backend.Dims{13, 8, 5}[:axes+1]
			for mode := backend.Clamp; mode <= backend.Mirror; mode++ {
				add(kind, form, shape, mode, true)
			}
			add(kind, form, shape, backend.Clamp, false)
			add(kind, form, shape, backend.Border, false)
		}
	}
	for _, shape := range []backend.Dims{{8192, 1}, {8193, 1}, {40000, 1}, {3, 20000}} {
		add(texelKinds[0], backend.Image2D, shape, backend.Wrap, true)
	}
	add(texelKinds[0], backend.ImageCubemap, backend.Dims{8, 8, 6}, backend.Clamp, true)
	return all
}

func newSampling(kind texelKind, spec backend.ImageSpec) Sampling {
	t := kind.texel
	spec.Texel = t
	s := Sampling{
		Name: fmt.Sprintf("%s %s %s %+v", kind.name, spec.Form, spec.Shape, spec.Sampler),
		Spec: spec, stored: arith.StorageOf(t.ChannelBytes, t.Real, t.Signed, t.Scaled),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range spec.Shape.Product() * 4 {
		s.Texels = binary.LittleEndian.AppendUint32(s.Texels, s.drawChannel(random))
		s.Texels = s.Texels[:len(s.Texels)-4+int(t.ChannelBytes)]
	}
	for range Cases {
		s.Points = append(s.Points, s.drawPoint(random)...)
	}
	return s
}

// drawChannel keeps the reals of a volume within a factor of 16, beyond which its last bit is not simulated.
func (s Sampling) drawChannel(random *rand.Rand) uint32 {
	raw, exponents := random.Uint32(), uint32(16)
	if s.Spec.Form == backend.Image3D {
		exponents = 4
	}
	switch s.stored {
	case arith.Singles:
		return raw&0x807FFFFF | (120+random.Uint32()%exponents)<<23
	case arith.Halves:
		return raw&0x83FF | (8+random.Uint32()%exponents)<<10
	}
	return raw
}

func (s Sampling) drawPoint(random *rand.Rand) []float32 {
	special := []float64{0, 1, -1, 2, 0.5, 1e-40, -1e-40, -1e-30, 1e9, -1e9, math.Inf(1), math.Inf(-1), math.NaN()}
	point := make([]float32, 3)
	for axis, size := range s.Spec.Shape {
		share := float64(random.Int32()-1<<30) / (1 << 30) // from -1 to 1
		x := (3*share + 1) / 2
		switch kind := random.Uint32() % 16; {
		case s.Axes() == 0:
			x = math.Round(share*4096) / 4096
		case kind == 0:
			x = special[random.Uint32()%uint32(len(special))]
		case kind < 4: // on the edge of a texel
			x = math.Round(x*float64(size)) / float64(size)
		}
		if !s.Spec.Sampler.Normalized {
			x *= float64(size)
		}
		point[axis] = float32(x)
	}
	if s.Axes() == 0 { // the card divides by the major axis approximately
		point[random.Uint32()%3] = float32(random.Uint32()%2)*2 - 1
	}
	return point
}

// Simulate returns the channels at each point.
func (s Sampling) Simulate() []uint32 {
	shape, sampler := s.Spec.Shape, s.Spec.Sampler
	texture := arith.Texture{Axes: len(shape), Normalized: sampler.Normalized, Linear: sampler.Linear, Stored: s.stored}
	for axis, size := range shape {
		texture.Shape[axis] = int(size)
		texture.Addressing[axis] = arith.Addressing(sampler.Address[axis])
	}
	face := 0
	texture.Texel = func(x, y, z int) [4]uint32 { return s.texel(x + int(shape.At(0))*(y+int(shape.At(1))*(z+face))) }
	var channels []uint32
	for i := range Cases {
		point := [3]float32(s.Points[3*i:])
		if s.Axes() == 0 {
			texture.Axes = 2
			face, point = arith.CubeFace(point)
		}
		sample := texture.Sample(point)
		channels = append(channels, sample[:]...)
	}
	return channels
}

func (s Sampling) texel(index int) [4]uint32 {
	var channels [4]uint32
	width := int(s.Spec.Texel.ChannelBytes)
	for channel := range channels {
		var bytes [4]byte
		copy(bytes[:width], s.Texels[(4*index+channel)*width:])
		value := binary.LittleEndian.Uint32(bytes[:])
		switch {
		case s.Spec.Texel.Scaled:
			value = arith.Scaled(value, 8*width, s.Spec.Texel.Signed)
		case s.stored == arith.Halves:
			value = arith.Half(uint16(value))
		}
		channels[channel] = value
	}
	return channels
}
