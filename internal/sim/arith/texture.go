package arith

import "math"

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

	// Texel returns the channels of a texel inside the shape, as the kernel sees them.
	// Under linear filtering they are the bits of float32 numbers.
	Texel func(x, y, z int) [4]uint32
}

// The card holds a coordinate with 8 bits after the point.
const (
	weightBits = 8
	wholeTexel = 1 << weightBits
)

// Sample returns the channels at real coordinates.
func (t *Texture) Sample(at [3]float32) [4]uint32 {
	var first, share [3]int
	for axis := range t.Axes {
		position := t.position(axis, at[axis])
		if t.Linear {
			fixed := int(math.Floor(position*wholeTexel+0.5)) - wholeTexel/2
			first[axis], share[axis] = fixed>>weightBits, fixed&(wholeTexel-1)
		} else {
			first[axis] = int(math.Floor(position))
		}
	}
	if share == [3]int{} {
		return t.Fetch(first)
	}
	return t.blend(first, share)
}

// position returns a coordinate in texels, within a range that keeps its meaning.
func (t *Texture) position(axis int, coordinate float32) float64 {
	x := float64(coordinate)
	size := float64(t.Shape[axis])
	switch {
	case math.IsNaN(x) || t.repeats(axis) && !finite(x):
		return 0
	case t.repeats(axis):
		return math.Mod(x, 2) * size
	case t.Normalized:
		x *= size
	}
	return min(max(x, -1), size+1)
}

func (t *Texture) repeats(axis int) bool { return t.Normalized && t.Addressing[axis] >= Wrap }

func (t *Texture) blend(first, share [3]int) [4]uint32 {
	var sums [4]float64
	for corner := range 1 << t.Axes {
		at, weight := first, 1.0
		for axis := range t.Axes {
			upper := corner >> axis & 1
			at[axis] += upper
			weight *= float64([2]int{wholeTexel - share[axis], share[axis]}[upper]) / wholeTexel
		}
		if weight == 0 {
			continue
		}
		for channel, value := range t.Fetch(at) {
			sums[channel] += weight * single.value(uint64(value))
		}
	}
	var channels [4]uint32
	for channel, sum := range sums {
		channels[channel] = uint32(single.round(sum, nearest))
	}
	return channels
}

// Fetch returns the channels of the texel at whole coordinates, which may lie outside the shape.
func (t *Texture) Fetch(at [3]int) [4]uint32 {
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

// Half returns the float32 bits of a half-precision channel.
func Half(channel uint16) uint32 { return uint32(single.round(half.value(uint64(channel)), nearest)) }

// Scaled returns the float32 bits of an integer channel that is read as a real: in [0, 1], or [-1, 1] if it is signed.
func Scaled(channel uint32, bits int, signed bool) uint32 {
	n := integer{bits: bits, signed: signed}
	return math.Float32bits(max(float32(n.value(uint64(channel)))/float32(n.highest()), -1))
}
