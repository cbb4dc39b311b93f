package manifest

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/base/random"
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
	if arg.fill.file != nil {
		return b.file(arg, arg.fill.file, t, count)
	}
	rules := b.laneRules(&arg.field, fillOf)
	for i, rule := range rules {
		if rule.expression == nil {
			rules[i].expression = &expression{Formula: randomFill(t.Lanes[i].Kind), at: arg.at}
		}
	}
	return b.computed(arg, rules, t, count, nil)
}

func randomFill(kind workload.Kind) *formula.Formula {
	if kind.Real() {
		return randomReal
	}
	return randomWhole
}

// draws returns the numbers of each call of rand() in one lane of a buffer.
func (s scope) draws(buffer string, lane int, kind workload.Kind) func(call int) formula.Value {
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
