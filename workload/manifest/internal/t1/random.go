package t1

import (
	"math"
	"math/big"

	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

// The bound of random whole numbers that are given none. That of reals is 1.
const usualBound = 100

func (c *fill) readRandom() {
	if n := c.at.get("RandomSeed"); n != nil {
		seed, _ := python.Real(c.readNumber(n))
		c.seed = &seed
	}
}

// random returns numbers as the file's tool makes them: Kernel Tuner's
// are normal, whatever FillValue is, and KTT's uniform from 0 up to that.
func (c *fill) random(seed uint64) series {
	isReal := c.of.typ.Lanes[0].Kind.Real()
	bound, given := python.Real(c.value)
	switch {
	case given:
	case isReal:
		bound = 1
	default:
		bound = usualBound
	}
	stream := random.New(seed, c.of.name)
	if c.seed != nil {
		stream = random.New(math.Float64bits(*c.seed), "")
	}
	switch {
	case c.kernelTuner && isReal:
		return indexed(func(i int64) float64 { return normal(stream, i) })
	case c.seed != nil && isReal:
		return seeded(*c.seed, float32(bound))
	case isReal:
		return indexed(func(i int64) float64 { return bound * float64(stream.Float32(i)) })
	}
	return indexed(func(i int64) float64 { return bound * stream.Float64(i) })
}

func indexed(number func(i int64) float64) series {
	return func(first int64) func() (python.Value, error) {
		i := first - 1
		return func() (python.Value, error) {
			i++
			return number(i), nil
		}
	}
}

// normal returns a stream's i-th number, with a mean of 0 and a variance of 1.
func normal(stream random.Stream, i int64) float64 {
	const half = 0x1p-25 // of the distance between the stream's numbers, which keeps them inside (0, 1)
	return math.Sqrt2 * math.Erfinv(2*(float64(stream.Float32(i))+half)-1)
}

// seeded returns the floats that KTT makes of a seed where it is built with GCC's
// library, so that a reference which was stored there holds here. Its generator is Park and Miller's.
func seeded(seed float64, bound float32) series {
	const multiplier, modulus = 16807, 1<<31 - 1
	start := max(uint64(int64(float32(seed)))%modulus, 1)
	return func(first int64) func() (python.Value, error) {
		jump := new(big.Int).Exp(big.NewInt(multiplier), big.NewInt(first), big.NewInt(modulus))
		state := start * jump.Uint64() % modulus
		return func() (python.Value, error) {
			state = state * multiplier % modulus
			share := min(float32(state-1)/(modulus-1), math.Nextafter32(1, 0))
			return float64(share * bound), nil
		}
	}
}
