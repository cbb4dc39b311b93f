package manifest

import (
	"math"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// expect returns the reference: of a buffer's elements or, if it is compared by its sum, of its total.
func (b bufferScope) expect(arg *argument, t workload.Type, count int64) *array {
	rounding := b.sumRounding(arg, t)
	rules := b.laneRules(&arg.field, expectOf)
	var elements *array
	switch {
	case arg.expect.file != nil && arg.summed:
		return total(b.file(arg, arg.expect.file, t, anyCount), rounding)
	case arg.expect.file != nil:
		elements = b.file(arg, arg.expect.file, t, count)
	case arg.summed && !anyMentions(rules, "i"): // the expressions give the total itself
		rounding.parts = float64(count)
		return b.computed(arg, rules, t.Total(), 1, rounding)
	default:
		elements = b.computed(arg, rules, t, count, rounding)
	}
	b.expected[arg.name] = elements
	if arg.summed {
		return total(elements, rounding)
	}
	return elements
}

func anyMentions(rules []laneRule, name string) bool {
	return slices.ContainsFunc(rules, func(r laneRule) bool { return r.expression != nil && r.Mentions(name) })
}

// total returns the totals of an array's lanes.
func total(a *array, rounding *sumRounding) *array {
	generate := func(c *workload.Chunk) error {
		data, err := a.whole()
		sums, magnitudes := addLanes(a.typ, data)
		copy(backend.Values[float64](c.Data), sums)
		for _, magnitude := range magnitudes {
			c.Slack = append(c.Slack, rounding.slack(magnitude, 1))
		}
		return err
	}
	return newArray(a.typ.Total(), 1, generate, a.key)
}

// addLanes adds up each lane of packed elements, and its absolute values.
func addLanes(t workload.Type, data []byte) (sums, magnitudes []float64) {
	sums = make([]float64, len(t.Lanes))
	magnitudes = make([]float64, len(t.Lanes))
	for len(data) > 0 {
		for i, lane := range t.Lanes {
			x := lane.Kind.Value(data)
			sums[i] += x
			magnitudes[i] += math.Abs(x)
			data = data[lane.Kind.Bytes():]
		}
	}
	return sums, magnitudes
}
