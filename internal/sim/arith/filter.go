package arith

import "math"

// Storage is how an image holds a channel that kernels see as a real. It decides how finely the card blends.
type Storage uint8

// The sorts of storage. Integers are read through [Scaled].
const (
	Singles Storage = iota
	Halves
	Unsigned // of 8 or 16 bits
	Signed8
	Signed16
)

// StorageOf returns the storage of channels of so many bytes. Integers that are not scaled are passed on as they are.
func StorageOf(bytes int64, isReal, signed, scaled bool) Storage {
	switch {
	case isReal && bytes == 2:
		return Halves
	case isReal || !scaled || bytes == 4:
		return Singles
	case !signed:
		return Unsigned
	case bytes == 1:
		return Signed8
	}
	return Signed16
}

// Half returns the float32 bits of a half-precision channel.
func Half(channel uint16) uint32 { return uint32(single.round(half.value(uint64(channel)), nearest)) }

// Scaled returns the float32 bits of an integer channel that is read as a real.
// The lowest signed one is a little under -1, which a [Texture] clamps only after blending.
func Scaled(channel uint32, width int, signed bool) uint32 {
	n := integer{bits: width, signed: signed}
	return math.Float32bits(float32(n.value(uint64(channel))) / float32(n.highest()))
}

// weightsOf returns the weight of each corner, in 256ths and with x running fastest, given the shares of the upper
// texels. The card splits the whole by z, then x, then y, and rounds each time.
func weightsOf(share [3]int) [8]int {
	const halfway = wholeTexel / 2
	var weights [8]int
	for z, layer := range [2]int{wholeTexel - share[2], share[2]} {
		right := (layer*share[0] + halfway) >> weightBits
		for x, column := range [2]int{layer - right, right} {
			upper := (column*share[1] + halfway - 1 + x) >> weightBits
			weights[4*z+x], weights[4*z+2+x] = column-upper, upper
		}
	}
	return weights
}

// blend returns the weighted sum of one channel's corners. Those of no weight are zero.
func (s Storage) blend(corners [8]uint32, weights [8]int) uint32 {
	switch s {
	case Singles:
		return blendReals(single, corners, weights)
	case Halves:
		return blendReals(half, corners, weights)
	}
	// Integers are blended into 16 bits.
	stored, blended := math.MaxInt16, math.MaxInt16
	switch s {
	case Unsigned:
		stored, blended = math.MaxUint16, math.MaxUint16
	case Signed8:
		stored = math.MaxInt8
	}
	sum := 0
	for corner, weight := range weights {
		sum += weight * int(math.Round(single.value(uint64(corners[corner]))*float64(stored)))
	}
	if s == Signed8 {
		sum += (sum>>4*257 + 1024) >> 11
	} else {
		sum = (sum + wholeTexel/2) >> weightBits
	}
	return math.Float32bits(max(float32(sum)/float32(blended), -1))
}

// blendReals cuts each of a layer's four texels to 4 bits past the last place of the largest,
// and rounds the sum to the format with ties away from zero.
func blendReals(f format, corners [8]uint32, weights [8]int) uint32 {
	const guardBits = 4
	var values [8]float64
	for corner, value := range corners {
		values[corner] = single.value(single.flush(uint64(value)))
	}
	sum := math.Copysign(0, -1)
	for layer := 0; layer < len(values); layer += 4 {
		four := values[layer : layer+4]
		largest := max(math.Abs(four[0]), math.Abs(four[1]), math.Abs(four[2]), math.Abs(four[3]))
		unit := f.lastPlace(largest) / (1 << guardBits)
		for i, value := range four {
			if weight := weights[layer+i]; weight > 0 {
				sum += math.Trunc(value/unit) * unit * float64(weight) / wholeTexel
			}
		}
	}
	unit := f.lastPlace(sum)
	return uint32(single.flush(single.round(math.Round(sum/unit)*unit, nearest)))
}

// lastPlace returns the distance between the format's numbers near x.
func (f format) lastPlace(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, max(exponent-1, 1-f.bias())-f.fraction)
}
