package manifest

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/internal/format/ctype"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// The fills of lanes that are given none.
var (
	randomReal, _  = formula.Parse("rand()")
	randomWhole, _ = formula.Parse("100*rand()")
)

// fill returns what a buffer holds before the launch.
func (b bufferScope) fill(arg *argument, t workload.Type, count int64) *array {
	isZero := len(arg.fill.lanes) == 1 && arg.fill.lanes[0] != nil && arg.fill.lanes[0].Text == "0"
	if isZero && arg.role == workload.Scratch && b.layout(&arg.field).Opaque != "" {
		zeros := func(c *workload.Chunk) error { // the rest of each element is padding, which is zero too
			clear(c.Data)
			return nil
		}
		return newArray(t, count, zeros, arg.name)
	}
	b.refuseOpaque(&arg.field)
	if arg.fill.file != nil {
		return b.file(arg, arg.fill.file, t, count)
	}
	rules := b.laneRules(&arg.field, fillOf)
	values := b.layout(&arg.field).Values
	for i, lane := range t.Lanes {
		if rules[i].expression != nil {
			continue
		}
		rules[i].expression = &expression{Formula: randomWhole, at: arg.at}
		rules[i].values = values[lane.Name]
		if lane.Kind.Real() || rules[i].values != nil {
			rules[i].Formula = randomReal
		}
	}
	return b.computed(arg, rules, t, count, nil)
}

// picked returns the one of some values that a fraction in [0, 1) stands for.
func picked(values []ctype.Value, fraction formula.Value) formula.Value {
	return formula.Whole(func(s *formula.State) int64 {
		return values[int(fraction.Real(s)*float64(len(values)))].Number
	})
}

// draws returns the numbers of each call of rand() in one lane of a buffer, which is given by its index or its name.
func (s scope) draws(buffer, lane string, kind workload.Kind) func(call int) formula.Value {
	return func(call int) formula.Value {
		stream := random.New(s.c.Seed, fmt.Sprint(buffer, " ", lane, " ", call))
		switch { // a double could round up to 1
		case kind == workload.Float:
			return formula.Value{Real: func(s *formula.State) float64 { return float64(stream.Float32(s.I)) }}
		case kind.Narrow():
			largest := 1 - roundingUnits[kind]
			return formula.Value{Real: func(s *formula.State) float64 { return min(stream.Float64(s.I), largest) }}
		}
		return formula.Value{Real: func(s *formula.State) float64 { return stream.Float64(s.I) }}
	}
}
