package manifest

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// computation generates an array from an expression for each lane.
type computation struct {
	scope    scope
	name     string // the buffer's
	lanes    []computedLane
	rounding *sumRounding // nil if no lane needs any slack
}

type computedLane struct {
	expression *expression
	write      writeFunc // nil if nothing is expected of the lane
	bytes      int64
}

// computed returns the array that expressions give. With a rounding
// it is a reference, and a lane without an expression is not judged.
func (b bufferScope) computed(
	arg *argument, rules []laneRule, t workload.Type, count int64, rounding *sumRounding,
) *array {
	c := &computation{scope: b.scope, name: arg.name}
	key := []string{arg.name}
	for i, rule := range rules {
		kind := t.Lanes[i].Kind
		lane := computedLane{expression: rule.expression, bytes: kind.Bytes()}
		if rule.expression != nil {
			lane.write = b.compileLane(rule, kind, formula.Scope{
				Lookup: b.laneLookup(rule.component),
				Random: b.draws(arg.name, i, kind),
				Terms:  formula.MaxTerms / float64(count),
			})
			key = append(key, strconv.Itoa(i), rule.Text, b.namesKey(rule.expression))
		}
		if rule.expression == nil || rule.Mentions("sum") {
			c.rounding = rounding
		}
		c.lanes = append(c.lanes, lane)
	}
	return newArray(t, count, c.generate, key)
}

func (b bufferScope) compileLane(rule laneRule, kind workload.Kind, names formula.Scope) writeFunc {
	var write writeFunc
	truncate := len(rule.Names) > 0 // a plain number must fit as it is written
	b.within(rule.expression, func() { write = writer(kind, rule.Text, rule.Compile(names), truncate) })
	return write
}

func (c *computation) generate(chunk *workload.Chunk) error {
	state := &formula.State{I: chunk.First}
	current := 0 // the lane, for a failure's message
	err := abort.Try(func() {
		for data := chunk.Data; len(data) > 0; state.I++ {
			for current = range c.lanes {
				lane := &c.lanes[current]
				state.Magnitude, state.Terms = 0, 0
				if lane.write != nil {
					lane.write(data, state)
				}
				if c.rounding != nil {
					chunk.Slack = append(chunk.Slack, c.slack(lane, state))
				}
				data = data[lane.bytes:]
			}
		}
	})
	if err != nil {
		return c.scope.placed(c.lanes[current].expression, fmt.Errorf("%w, for %s[%d]", err, c.name, state.I))
	}
	return nil
}

// slack returns the slack of a lane that has just been evaluated.
func (c *computation) slack(lane *computedLane, state *formula.State) float32 {
	if lane.write == nil {
		return float32(math.Inf(1))
	}
	return c.rounding.slack(state.Magnitude, state.Terms)
}

// laneLookup adds i and the arrays so far to the scope's names. A vector that is named whole gives the component.
func (b bufferScope) laneLookup(component int) func([]string, formula.Index) (formula.Value, error) {
	return func(path []string, index formula.Index) (formula.Value, error) {
		if index == nil {
			return b.lookupVariable(path, component)
		}
		return b.lookupElement(path, index, component)
	}
}

func (b bufferScope) lookupVariable(path []string, component int) (formula.Value, error) {
	name := path[0]
	if name == "i" && len(path) == 1 {
		return formula.Whole(func(s *formula.State) int64 { return s.I }), nil
	}
	hidden := slices.Contains(b.axes, name) || b.c.Params.Get(name) != ""
	if arg := b.argument(name); arg != nil && arg.isScalar() && !hidden {
		return b.scalarLane(arg, path, component)
	}
	return b.lookup(path, nil)
}

func (b bufferScope) lookupElement(path []string, index formula.Index, component int) (formula.Value, error) {
	arg := b.argument(path[0])
	if arg == nil && path[0] == "expected" && len(path) > 1 {
		return b.lookupExpected(path[1:], index, component)
	}
	if arg == nil || !arg.isBuffer() {
		return b.lookup(path, index) // which says what is wrong
	}
	a := b.before[arg.name]
	if a == nil {
		const rule = "a fill reads only earlier buffers, and an output has none unless it has a fill"
		return formula.Value{}, fmt.Errorf("%s has no contents yet: %s", arg.name, rule)
	}
	return readLane(a.typ, path, component, a.element(arg.name, index))
}

func (b bufferScope) lookupExpected(path []string, index formula.Index, component int) (formula.Value, error) {
	name := path[0]
	a := b.expected[name]
	if a == nil {
		return formula.Value{}, fmt.Errorf("expected.%s needs an earlier buffer %[1]s that has an expect", name)
	}
	return readLane(a.typ, path, component, a.element(name, index))
}
