package arith

import (
	"math"
)

// Addressing says what a coordinate outside a texture reads.
type Addressing uint8

// The modes. Wrap and Mirror clamp unless the coordinates are normalized.
const (
	Clamp Addressing = iota
	Border
	Wrap
	Mirror
)

// Texture says how coordinates find and blend the texels of an image, or of one layer or face.
type Texture struct {
	Axes       int // 1 to 3
	Shape      [3]int
	Addressing [3]Addressing
	Normalized bool
	Linear     bool
	Stored     Storage

	// Texel returns the channels of a texel inside the shape, as the kernel sees them.
	// Under linear filtering they are the bits of float32 numbers.
	Texel func(x, y, z int) [4]uint32
}

// The card holds a position with 8 bits after the point.
const (
	weightBits = 8
	wholeTexel = 1 << weightBits
)

// Sample returns the channels at real coordinates.
func (t *Texture) Sample(at [3]float32) [4]uint32 {
	var first, share [3]int
	for axis := range t.Axes {
		position := t.position(axis, at[axis])
		if !t.Linear {
			first[axis] = int(math.Floor(position))
			continue
		}
		fixed := int(math.Floor(position*wholeTexel+0.5)) - wholeTexel/2
		if !t.repeats(axis) && t.Addressing[axis] != Border {
			fixed = min(max(fixed, 0), (t.Shape[axis]-1)*wholeTexel)
		}
		first[axis], share[axis] = fixed>>weightBits, fixed&(wholeTexel-1)
	}
	if !t.Linear {
		return t.Fetch(first)
	}
	var corners [4][8]uint32 // for each channel
	weights := weightsOf(share)
	for corner, weight := range weights {
		if weight == 0 {
			continue
		}
		texel := t.stored([3]int{first[0] + corner&1, first[1] + corner>>1&1, first[2] + corner>>2})
		for channel, value := range texel {
			corners[channel][corner] = value
		}
	}
	var channels [4]uint32
	for channel := range channels {
		channels[channel] = t.Stored.blend(corners[channel], weights)
	}
	return channels
}

// position returns a coordinate in texels, within a range that keeps its meaning.
func (t *Texture) position(axis int, coordinate float32) float64 {
	x := single.value(single.flush(uint64(math.Float32bits(coordinate))))
	size := float64(t.Shape[axis])
	if math.IsNaN(x) || t.repeats(axis) && !finite(x) {
		return 0
	}
	if t.Normalized {
		kept := 21 // bits after the point
		if size > 8192 {
			kept++
		}
		x = math.Ldexp(math.Floor(math.Ldexp(x, kept)), -kept)
		if t.repeats(axis) {
			return math.Mod(x, 2) * size
		}
		x *= size
	}
	return min(max(x, -1), size+1)
}

func (t *Texture) repeats(axis int) bool { return t.Normalized && t.Addressing[axis] >= Wrap }

// Fetch returns the channels of the texel at whole coordinates, which may lie outside the shape.
func (t *Texture) Fetch(at [3]int) [4]uint32 {
	channels := t.stored(at)
	if t.Stored == Signed8 || t.Stored == Signed16 {
		for i, value := range channels {
			channels[i] = math.Float32bits(max(math.Float32frombits(value), -1))
		}
	}
	return channels
}

func (t *Texture) stored(at [3]int) [4]uint32 {
	for axis := range t.Axes {
		size, index := t.Shape[axis], at[axis]
		switch {
		case index >= 0 && index < size:
		case t.Addressing[axis] == Border:
			return [4]uint32{}
		case !t.repeats(axis):
			index = min(max(index, 0), size-1)
		case t.Addressing[axis] == Wrap:
			index = modulo(index, size)
		default:
			index = modulo(index, 2*size)
			index = min(index, 2*size-1-index)
		}
		at[axis] = index
	}
	return t.Texel(at[0], at[1], at[2])
}

func modulo(a, b int) int { return (a%b + b) % b }

// CubeFace returns the face of a cubemap that a direction points to, and the normalized coordinates on it.
func CubeFace(direction [3]float32) (face int, at [3]float32) {
	x, y, z := direction[0], direction[1], direction[2]
	abs := func(v float32) float32 { return max(v, -v) }
	var major, s, t float32
	switch {
	case abs(z) >= abs(x) && abs(z) >= abs(y):
		face, major, s, t = 4, z, x/z, -y/abs(z)
	case abs(y) >= abs(x):
		face, major, s, t = 2, y, x/abs(y), z/y
	default:
		face, major, s, t = 0, x, -z/x, -y/abs(x)
	}
	return face + int(truth(major < 0)), [3]float32{(s + 1) / 2, (t + 1) / 2}
}
