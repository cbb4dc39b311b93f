// Package match compares an output with the values expected, on the host.
package match

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Result sums up a comparison. The zero value is an exact match.
type Result struct {
	Differs        bool // in any bit
	Wrong          bool // beyond the tolerance
	MaxAbs, MaxULP float64
}

// Add folds in the result for another part.
func (r *Result) Add(other Result) {
	r.Differs, r.Wrong = r.Differs || other.Differs, r.Wrong || other.Wrong
	r.MaxAbs, r.MaxULP = max(r.MaxAbs, other.MaxAbs), max(r.MaxULP, other.MaxULP)
}

// Agreement names the result.
func (r Result) Agreement() results.Agreement {
	switch {
	case r.Wrong:
		return results.Mismatch
	case r.Differs:
		return results.Close
	}
	return results.Exact
}

// Rule says when a number is right.
// NaN is right only where NaN is expected, and an infinity only where the same one is.
type Rule struct {
	Type      workload.Type
	Tolerance workload.Tolerance
	Widen     float64 // if above 1, it multiplies the tolerance and the slack, and an infinite slack is none

	// Unwritten, if not nil, is a byte: a lane made of nothing else was not written, and passes.
	Unwritten *byte
}

// Compare compares packed elements. It calls wrong, if that is not nil, with the index of each that fails.
func (r Rule) Compare(want workload.Chunk, got []byte, wrong func(element int64)) Result {
	if bytes.Equal(want.Data, got) {
		return Result{}
	}
	c := comparison{Rule: r, want: want, got: got, wrong: wrong}
	if c.Widen == 0 {
		c.Widen = 1
	}
	switch kind := r.Type.Uniform(); {
	case kind == workload.Float && r.Unwritten == nil:
		compareReals[float32, uint32](&c)
	case kind == workload.Double && r.Unwritten == nil:
		compareReals[float64, uint64](&c)
	default:
		c.compareLanes()
	}
	return c.result
}

type comparison struct {
	Rule
	want   workload.Chunk
	got    []byte
	wrong  func(element int64)
	result Result
}

func compareReals[F float32 | float64, U uint32 | uint64](c *comparison) {
	want, got := backend.Values[F](c.want.Data), backend.Values[F](c.got)
	gotBits, width := backend.Values[U](c.got), c.Type.Lanes[0].Kind.Bytes()
	for i, w := range backend.Values[U](c.want.Data) {
		if g := gotBits[i]; g != w {
			c.real(i, float64(want[i]), float64(got[i]), ulps(uint64(w), uint64(g), width))
		}
	}
}

func (c *comparison) compareLanes() {
	mixed := c.Type.Uniform() == ""
	for i, at := 0, int64(0); at < int64(len(c.got)); i++ {
		kind := c.Type.Lanes[i%len(c.Type.Lanes)].Kind
		want, got := c.want.Data[at:][:kind.Bytes()], c.got[at:][:kind.Bytes()]
		at += kind.Bytes()
		if bytes.Equal(want, got) || c.Unwritten != nil && filled(got, *c.Unwritten) {
			continue
		}
		w, g := kind.Bits(want), kind.Bits(got)
		if kind.Real() {
			c.real(i, kind.Value(want), kind.Value(got), ulps(w, g, kind.Bytes()))
			continue
		}
		if !kind.Unsigned() {
			w, g = w^1<<63, g^1<<63
		}
		distance, limit := float64(max(w, g)-min(w, g)), c.limit(kind.Value(want))
		if mixed {
			limit = 0 // the tolerance is meant for the struct's reals
		}
		c.judge(i, distance, distance, limit)
	}
}

func (c *comparison) limit(want float64) float64 {
	return c.Tolerance.Abs + c.Tolerance.Rel*math.Abs(want)
}

func (c *comparison) real(lane int, want, got, ulp float64) {
	switch distance := math.Abs(want - got); {
	case distance <= math.MaxFloat64:
		c.judge(lane, distance, ulp, c.limit(want))
	case !math.IsNaN(want) || !math.IsNaN(got):
		c.judge(lane, math.Inf(1), math.Inf(1), 0)
	}
}

func (c *comparison) judge(lane int, distance, ulp, limit float64) {
	if c.want.Slack != nil {
		if slack := float64(c.want.Slack[lane]); !math.IsInf(slack, 1) {
			limit += slack
		} else if c.Widen == 1 {
			return // nothing is expected of this lane
		}
	}
	c.result.Differs = true
	if distance > c.result.MaxAbs {
		c.result.MaxAbs = distance
	}
	if ulp > c.result.MaxULP {
		c.result.MaxULP = ulp
	}
	if !(distance <= limit*c.Widen) {
		c.result.Wrong = true
		if c.wrong != nil {
			c.wrong(c.want.First + int64(lane/len(c.Type.Lanes)))
		}
	}
}

// ulps returns how many floating-point numbers of the given size lie from a to b.
func ulps(a, b uint64, size int64) float64 {
	sign := uint64(1) << (8*size - 1)
	if (a^b)&sign != 0 {
		return float64(a&^sign + b&^sign)
	}
	return float64(max(a, b) - min(a, b))
}

func filled(data []byte, b byte) bool {
	for _, d := range data {
		if d != b {
			return false
		}
	}
	return true
}

// Holding calls found for each packed element that has a lane made of nothing but the byte b.
func Holding(t workload.Type, chunk workload.Chunk, b byte, found func(element int64)) {
	for i, at := 0, int64(0); at < int64(len(chunk.Data)); i++ {
		size := t.Lanes[i%len(t.Lanes)].Kind.Bytes()
		if chunk.Data[at] == b && filled(chunk.Data[at:][:size], b) {
			found(chunk.First + int64(i/len(t.Lanes)))
		}
		at += size
	}
}

// Set is a set of element indices. Goroutines may add to it at once if each keeps to its own runs of 64.
type Set []uint64

// NewSet returns an empty set for indices below n.
func NewSet(n int64) Set { return make(Set, backend.CeilDiv(n, 64)) }

// Add adds an index.
func (s Set) Add(i int64) { s[i/64] |= 1 << (i % 64) }

// Keep removes the indices that other lacks.
func (s Set) Keep(other Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Remove removes the indices that other has.
func (s Set) Remove(other Set) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// Span returns the number of indices, the lowest and the highest.
func (s Set) Span() (count, first, last int64) {
	for i, word := range s {
		if word == 0 {
			continue
		}
		if count == 0 {
			first = int64(64*i + bits.TrailingZeros64(word))
		}
		count, last = count+int64(bits.OnesCount64(word)), int64(64*i+bits.Len64(word)-1)
	}
	return count, first, last
}
