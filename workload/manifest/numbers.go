package manifest

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// readLane returns the lane that a path names, of the packed element that at finds.
// A vector without a lane's name gives the component being computed, if that is not -1.
func readLane(t workload.Type, path []string, component int, at func(*formula.State) []byte) (formula.Value, error) {
	var offset int64
	var names []string
	want, matched := strings.Join(path[1:], "."), 0
	for _, lane := range t.Lanes {
		within := want == "" || strings.HasPrefix(lane.Name, want+".")
		if lane.Name == want || within && matched == component {
			return reader(lane.Kind, offset, at), nil
		} else if within {
			matched++
		}
		offset, names = offset+lane.Kind.Bytes(), append(names, lane.Name)
	}
	if names[0] == "" {
		return formula.Value{}, fmt.Errorf("%s is a plain %s, and has no part %s", path[0], t.Name, want)
	}
	return formula.Value{}, fmt.Errorf("name a part of %s: %s", path[0], strings.Join(names, ", "))
}

func reader(kind workload.Kind, offset int64, at func(*formula.State) []byte) formula.Value {
	switch {
	case kind == workload.Float:
		return formula.Value{Real: func(s *formula.State) float64 {
			return float64(math.Float32frombits(binary.LittleEndian.Uint32(at(s)[offset:])))
		}}
	case kind.Real():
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

// writer returns a function that evaluates an expression and stores it as a kind of
// number. What does not fit is refused. A fraction is cut off, as in C, only if truncate is set.
func writer(kind workload.Kind, text string, v formula.Value, truncate bool) func([]byte, *formula.State) {
	number, size := v.Number(), kind.Bytes()
	switch kind {
	case workload.Double:
		return func(to []byte, s *formula.State) { binary.LittleEndian.PutUint64(to, math.Float64bits(number(s))) }
	case workload.Float:
		return func(to []byte, s *formula.State) {
			x := number(s)
			if !truncate && !math.IsInf(x, 0) && math.IsInf(float64(float32(x)), 0) {
				abort.Fail("%v does not fit in a float", x)
			}
			binary.LittleEndian.PutUint32(to, math.Float32bits(float32(x)))
		}
	}
	low, limit := -math.Ldexp(1, int(8*size-1)), math.Ldexp(1, int(8*size-1))
	if kind.Unsigned() {
		low, limit = 0, 2*limit
	}
	literal, notLiteral := strconv.ParseUint(text, 10, 64) // which may be too large for an expression's whole numbers
	return func(to []byte, s *formula.State) {
		var bits uint64
		if notLiteral == nil && kind == workload.ULong {
			bits = literal
		} else if v.Int != nil {
			n := v.Int(s)
			if bits = uint64(n); float64(n) < low || size < 8 && float64(n) >= limit {
				abort.Fail("%d does not fit in %s", n, kind)
			}
		} else if x := number(s); !(math.Trunc(x) >= low && x < limit) || !truncate && x != math.Trunc(x) {
			abort.Fail("%s does not fit in %s", formula.Real(x), kind)
		} else if bits = uint64(int64(x)); x >= 0x1p63 {
			bits = uint64(x)
		}
		for i := range size {
			to[i] = byte(bits >> (8 * i))
		}
	}
}

// scalar evaluates a scalar argument, packed.
func (s scope) scalar(arg *argument) (workload.Type, []byte) {
	s = s.resolve("scalar " + arg.name)
	t, _ := s.layout(&arg.field)
	var packed []byte
	for i, rule := range s.laneRules(&arg.field, valueOf) {
		if rule.expression == nil {
			arg.at.fail("%s.%s has no value", arg.name, t.Lanes[i].Name)
		}
		named := *rule.at
		named.key = arg.name
		packed = append(packed, constant(s, &expression{rule.Formula, &named}, func(v formula.Value) []byte {
			to := make([]byte, t.Lanes[i].Kind.Bytes())
			writer(t.Lanes[i].Kind, rule.Text, v, false)(to, new(formula.State))
			return to
		})...)
	}
	return t, packed
}
