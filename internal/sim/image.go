package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/sim/arith"
)

// ImageSpec describes a texture or a surface over an allocation. The instruction says how many axes it has.
type ImageSpec struct {
	Memory *Allocation
	Offset int64 // of the first texel
	Pitch  int64 // the bytes from one row to the next; 0 if they are packed

	// Shape has x first, and 0 stands for 1. The axis after those of a layer counts the layers, or a cubemap's faces.
	Shape Dim3

	Channels, ChannelBytes int64 // 1, 2 or 4 of each
	Real, Signed           bool
	Scaled                 bool // integers are read as reals in [0, 1] or [-1, 1]

	Sampler
}

// Sampler says how coordinates find texels. A view of plain memory has [arith.Border].
type Sampler struct {
	Addressing         [3]arith.Addressing
	Normalized, Linear bool
}

// Image is a texture or a surface.
type Image struct {
	ImageSpec
	handle uint64
	freed  bool
}

// NewImage returns an image that kernels can use through its handle.
func (m *Machine) NewImage(spec ImageSpec) (*Image, error) {
	sizes := []int64{1, 2, 4}
	if spec.Memory == nil || !slices.Contains(sizes, spec.Channels) || !slices.Contains(sizes, spec.ChannelBytes) {
		return nil, errors.New("an image needs memory, and 1, 2 or 4 channels of 1, 2 or 4 bytes")
	}
	for axis, n := range spec.Shape {
		spec.Shape[axis] = max(1, n)
	}
	texel := spec.Channels * spec.ChannelBytes
	spec.Pitch = max(spec.Pitch, texel*min(spec.Shape[0], MaxAllocation))
	if spec.Offset%texel != 0 || spec.Pitch%texel != 0 {
		return nil, fmt.Errorf("an image's offset and pitch must be multiples of its texel's %d bytes", texel)
	}
	rows := float64(spec.Shape[1]) * float64(spec.Shape[2])
	size := float64(spec.Pitch)*(rows-1) + float64(spec.Shape[0])*float64(texel)
	if err := spec.Memory.check(spec.Offset, int64(min(size, 2*MaxAllocation))); err != nil {
		return nil, fmt.Errorf("an image of %s texels: %w", spec.Shape, err)
	}
	image := &Image{ImageSpec: spec, handle: imageSlot<<slotBits + uint64(len(m.images))}
	m.images = append(m.images, image)
	return image, nil
}

// Handle returns what a kernel's texture or surface object holds.
func (i *Image) Handle() uint64 { return i.handle }

// Free makes the handle invalid. It leaves the memory.
func (i *Image) Free() { i.freed = true }

func (i *Image) texelBytes() int64 { return i.Channels * i.ChannelBytes }

// offsetOf returns where a byte of a row is in the memory.
func (i *Image) offsetOf(xBytes, y, z int64) uint64 {
	return uint64(i.Offset + (z*i.Shape[1]+y)*i.Pitch + xBytes)
}

// channels returns a texel as kernels see it.
func (i *Image) channels(offset uint64) [4]uint32 {
	var channels [4]uint32
	size := uint64(i.ChannelBytes)
	for c := range uint64(i.Channels) {
		value := uint32(number(i.Memory.data[offset+c*size:], size))
		switch spare := 32 - 8*size; {
		case i.Real && size == 2:
			value = arith.Half(uint16(value))
		case i.Scaled && size < 4:
			value = arith.Scaled(value, int(8*size), i.Signed)
		case i.Signed:
			value = uint32(int32(value<<spare) >> spare)
		}
		channels[c] = value
	}
	return channels
}

// image returns the image of a lane's handle. If there is none, it reports that and returns nil.
func (w *warp) image(in *instruction, handle uint64, lane int) *Image {
	images := w.block.run.machine.images
	index := handle - imageSlot<<slotBits
	switch {
	case index >= uint64(len(images)):
		w.report(OutOfBounds, w.now.frame, in, lane, false, fmt.Sprintf("%#x is no texture or surface", handle))
	case images[index].freed || images[index].Memory.freed:
		w.report(Freed, w.now.frame, in, lane, false, "the texture or surface has been destroyed, or its memory freed")
	default:
		return images[index]
	}
	return nil
}
