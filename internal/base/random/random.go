// Package random gives random numbers by index, so that any part of an input
// can be made on any core, in any order, with the same result.
package random

import (
	"hash/fnv"
	"math/bits"
)

// Stream is an endless sequence of random numbers.
type Stream uint64

// New returns the stream for a seed and a name.
func New(seed uint64, name string) Stream {
	h := fnv.New64a()
	h.Write([]byte(name))
	return Stream(Stream(seed).Uint64(0) ^ h.Sum64())
}

// Uint64 returns the stream's i-th number, by the SplitMix64 generator.
func (s Stream) Uint64(i int64) uint64 {
	z := uint64(s) + (uint64(i)+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Float32 returns the i-th number, in [0, 1).
func (s Stream) Float32(i int64) float32 { return float32(int32(s.Uint64(i)>>40)) * 0x1p-24 }

// Float64 returns the i-th number, in [0, 1).
func (s Stream) Float64(i int64) float64 { return float64(int64(s.Uint64(i)>>11)) * 0x1p-53 }

// Below returns the i-th number, in [0, n).
func (s Stream) Below(i, n int64) int64 {
	high, _ := bits.Mul64(s.Uint64(i), uint64(n))
	return int64(high)
}
