package cuda

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/sim/arith"
)

// simImageLimits are those of every card from the V100 on.
var simImageLimits = map[backend.ImageForm]backend.Dims{
	backend.Image1D:        {131072},
	backend.Image2D:        {131072, 65536},
	backend.Image3D:        {16384, 16384, 16384},
	backend.Image1DLayered: {32768, 2048},
	backend.Image2DLayered: {32768, 32768, 2048},
	backend.ImageCubemap:   {32768, 32768, cubeFaces},
	backend.ImageBuffer:    {1 << 28},
}

var simAddressing = map[backend.AddressMode]arith.Addressing{
	backend.Clamp: arith.Clamp, backend.Border: arith.Border, backend.Wrap: arith.Wrap, backend.Mirror: arith.Mirror,
}

// simImage is a texture and a surface at once.
type simImage struct {
	spec   backend.ImageSpec
	image  *sim.Image
	texels *simBuffer
}

// NewImage implements [backend.ImageDevice].
func (s *simulator) NewImage(spec backend.ImageSpec, viewed backend.Buffer) (backend.Image, error) {
	if err := spec.CheckShape(simImageLimits[spec.Form]); err != nil {
		return nil, err
	}
	if spec.Form == backend.ImageCubemap && (spec.Shape[0] != spec.Shape[1] || spec.Shape[2] != cubeFaces) {
		return nil, fmt.Errorf("%w: a cubemap has six square faces, which %s is not",
			backend.ErrCannotLaunch, spec.Shape)
	}
	texels, err := s.texelsOf(spec, viewed)
	if err != nil {
		return nil, err
	}
	t := spec.Texel
	image, err := s.machine.NewImage(sim.ImageSpec{
		Memory: texels.Allocation, Offset: texels.offset, Shape: dim3(spec.Shape), Sampler: simSampler(spec),
		Channels: t.Channels, ChannelBytes: t.ChannelBytes, Real: t.Real, Signed: t.Signed, Scaled: t.Scaled,
	})
	if err != nil {
		texels.Free()
		return nil, cannotSimulate(err)
	}
	return &simImage{spec: spec, image: image, texels: texels}, nil
}

// ViewsSlices implements [backend.ImageDevice].
func (*simulator) ViewsSlices() bool { return true }

// texelsOf returns the memory of a new image.
func (s *simulator) texelsOf(spec backend.ImageSpec, viewed backend.Buffer) (*simBuffer, error) {
	var memory backend.Buffer
	var err error
	if spec.Form == backend.ImageBuffer {
		memory, err = viewed.Slice(0, spec.Bytes())
	} else {
		memory, err = s.Alloc(spec.Bytes())
	}
	if err != nil {
		return nil, err
	}
	return memory.(*simBuffer), nil
}

func simSampler(spec backend.ImageSpec) sim.Sampler {
	if spec.Form == backend.ImageBuffer {
		return sim.Sampler{Addressing: [3]arith.Addressing{arith.Border}} // linear memory is fetched by index
	}
	sampler := sim.Sampler{Normalized: spec.Sampler.Normalized, Linear: spec.Sampler.Linear}
	for axis, mode := range spec.Sampler.Address {
		sampler.Addressing[axis] = simAddressing[mode]
	}
	return sampler
}

func (i *simImage) Spec() backend.ImageSpec { return i.spec }

func (i *simImage) Free() {
	i.image.Free()
	i.texels.Free()
}

func (i *simImage) handle(bool) uint64 { return i.image.Handle() }

// copyImage also notes whose contents the image holds, so that a finding in it names that buffer.
func (s *simulator) copyImage(c backend.CopyImage) error {
	i, buffer := c.Image.(*simImage), c.Buffer.(*simBuffer)
	s.bufferOf[i.texels.pointer()] = buffer.pointer()
	if c.ToBuffer {
		return buffer.copyFrom(i.texels, i.texels.bytes)
	}
	return i.texels.copyFrom(buffer, i.texels.bytes)
}

func (i *simImage) bind(c backend.Bind) error {
	symbol := c.Symbol.(*simBuffer)
	return symbol.Write(symbol.offset, backend.Scalar(i.handle(c.Writes)).Value)
}
