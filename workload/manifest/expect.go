package manifest

import (
	"math"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// expect returns the reference: of a buffer's elements or, if it is compared by its sum, of its total.
func (b bufferScope) expect(arg *argument, t workload.Type, count int64) *array {
	a := b.expectedValues(arg, t, count)
	// The key also serves other processes, whose manifests may differ in what the values' slack and the sizes mean.
	keyed := *a
	keyed.key = digest(a.key, b.axes, arg.tolerance == nil)
	return &keyed
}

func (b bufferScope) expectedValues(arg *argument, t workload.Type, count int64) *array {
	rules := b.laneRules(&arg.field, expectOf)
	var elements *array
	switch {
	case arg.expect.file != nil && arg.summed:
		return b.total(arg, b.file(arg, arg.expect.file, t, anyCount))
	case arg.expect.file != nil:
		elements = b.file(arg, arg.expect.file, t, count)
	case arg.summed && !anyMentions(rules, "i"): // the expressions give the total itself
		return b.computed(arg, rules, t.Total(), 1, &expectation{roundings: b.roundings(arg, t, count)})
	default:
		elements = b.computed(arg, rules, t, count, &expectation{roundings: b.roundings(arg, t, 1)})
	}
	b.expected[arg.name] = elements
	if arg.summed {
		return b.total(arg, elements)
	}
	return elements
}

func anyMentions(rules []laneRule, name string) bool {
	return slices.ContainsFunc(rules, func(r laneRule) bool { return r.expression != nil && r.Mentions(name) })
}

// total returns the totals of an array's lanes, each of which may be off by a share of the size of its terms.
func (s scope) total(arg *argument, a *array) *array {
	shares := s.defaultShares(arg, a.typ)
	generate := func(c *workload.Chunk) error {
		data, err := a.whole()
		sums, magnitudes := addLanes(a.typ, data)
		copy(backend.Values[float64](c.Data), sums)
		c.Slack = make([]float32, len(sums))
		for i, magnitude := range magnitudes {
			if shares[i] > 0 && magnitude <= math.MaxFloat64 {
				c.Slack[i] = float32(min(shares[i]*magnitude, math.MaxFloat32))
			}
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
