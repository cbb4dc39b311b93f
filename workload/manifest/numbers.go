package manifest

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

func reader(kind workload.Kind, offset int64, at func(*formula.State) []byte) formula.Value {
	switch kind {
	case workload.Float:
		return formula.Value{Real: func(s *formula.State) float64 {
			return float64(math.Float32frombits(binary.LittleEndian.Uint32(at(s)[offset:])))
		}}
	case workload.Double, workload.Half, workload.BFloat16:
		return formula.Value{Real: func(s *formula.State) float64 { return kind.Value(at(s)[offset:]) }}
	}
	return formula.Whole(func(s *formula.State) int64 {
		n := int64(kind.Bits(at(s)[offset:]))
		if n < 0 && kind.Unsigned() {
			abort.Fail("%d is past 2^63, the limit of whole numbers in expressions", uint64(n))
		}
		return n
	})
}

// A writeFunc evaluates an expression and stores its value at the start of to.
type writeFunc func(to []byte, s *formula.State)

// writer stores the value v, which is spelt text, as a kind of number.
// What does not fit is refused. A fraction is cut off, as in C, only if truncate is set.
func writer(kind workload.Kind, text string, v formula.Value, truncate bool) writeFunc {
	number := v.Number()
	switch kind {
	case workload.Double:
		return func(to []byte, s *formula.State) { binary.LittleEndian.PutUint64(to, math.Float64bits(number(s))) }
	case workload.Float:
		return func(to []byte, s *formula.State) {
			x := number(s)
			if !truncate && overflowsFloat(x) {
				abort.Fail("%v does not fit in a float", x)
			}
			binary.LittleEndian.PutUint32(to, math.Float32bits(float32(x)))
		}
	case workload.Half, workload.BFloat16:
		return func(to []byte, s *formula.State) {
			x := number(s)
			kind.PutReal(to, x)
			if !truncate && !math.IsInf(x, 0) && math.IsInf(kind.Value(to), 0) {
				abort.Fail("%v does not fit in a %s", x, kind)
			}
		}
	}
	// A literal may be too large for an expression's whole numbers.
	if literal, err := strconv.ParseUint(text, 10, 64); err == nil && kind == workload.ULong {
		return func(to []byte, _ *formula.State) { binary.LittleEndian.PutUint64(to, literal) }
	}
	t := newInteger(kind)
	if v.Int != nil {
		return func(to []byte, s *formula.State) { t.putWhole(to, v.Int(s)) }
	}
	return func(to []byte, s *formula.State) { t.putReal(to, number(s), truncate) }
}

func overflowsFloat(x float64) bool {
	return !math.IsInf(x, 0) && math.IsInf(float64(float32(x)), 0)
}

// integer is a kind of whole number, whose values lie in [low, limit).
type integer struct {
	kind       workload.Kind
	bytes      int64
	low, limit float64
}

func newInteger(kind workload.Kind) *integer {
	values := math.Ldexp(1, int(8*kind.Bytes()))
	if kind.Unsigned() {
		return &integer{kind: kind, bytes: kind.Bytes(), limit: values}
	}
	return &integer{kind: kind, bytes: kind.Bytes(), low: -values / 2, limit: values / 2}
}

func (t *integer) putWhole(to []byte, n int64) {
	tooLarge := t.bytes < 8 && float64(n) >= t.limit // the largest int64 rounds up to a long's limit
	if float64(n) < t.low || tooLarge {
		abort.Fail("%d does not fit in %s", n, t.kind)
	}
	t.put(to, uint64(n))
}

func (t *integer) putReal(to []byte, x float64, truncate bool) {
	inRange := math.Trunc(x) >= t.low && x < t.limit
	losesFraction := !truncate && x != math.Trunc(x)
	if !inRange || losesFraction {
		abort.Fail("%s does not fit in %s", formula.Real(x), t.kind)
	}
	if x >= 0x1p63 {
		t.put(to, uint64(x))
		return
	}
	t.put(to, uint64(int64(x)))
}

func (t *integer) put(to []byte, value uint64) {
	for i := range t.bytes {
		to[i] = byte(value >> (8 * i))
	}
}
