package manifest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// computation generates an array from an expression for each lane.
type computation struct {
	scope scope
	name  string // the buffer's
	count int64
	lanes []computedLane
	slack bool // some lane may need it

	checkTerms func() error // once
}

type computedLane struct {
	expression *expression
	value      formula.Value
	write      writeFunc // nil if nothing is expected of the lane
	kind       workload.Kind
	relative   float64 // a share of its value that the tolerance passes without any slack
}

// expectation says that an array is a reference, and how a kernel may round it.
type expectation struct {
	roundings []*formula.Rounding // of each lane; nil if the tolerance is the user's own, or the numbers are whole
}

// computed returns the array that expressions give. In a reference,
// each number has a bound as its slack, and a lane without an expression is not judged.
func (b bufferScope) computed(arg *argument, rules []laneRule, t workload.Type, count int64, e *expectation) *array {
	c := &computation{scope: b.scope, name: arg.name, count: count}
	key := []string{arg.name}
	for i, rule := range rules {
		lane := computedLane{expression: rule.expression, kind: t.Lanes[i].Kind}
		names := formula.Scope{Lookup: b.laneLookup(rule.component), Random: b.draws(arg.name, i, lane.kind), Sums: true}
		if e != nil && e.roundings[i] != nil && lane.kind.Real() {
			names.Rounding = e.roundings[i]
			lane.relative = max(names.Rounding.Relative, 2*roundingUnits[lane.kind])
		}
		if rule.expression != nil {
			b.within(rule.expression, func() { lane.compile(names) })
			key = append(key, strconv.Itoa(i), t.Lanes[i].Name, rule.Text, b.namesKey(rule.expression))
		}
		c.slack = c.slack || rule.expression == nil || names.Rounding != nil
		c.lanes = append(c.lanes, lane)
	}
	c.checkTerms = sync.OnceValue(c.countTerms)
	return newArray(t, count, c.generate, key)
}

func (lane *computedLane) compile(names formula.Scope) {
	e := lane.expression
	lane.value = e.Compile(names)
	written := lane.value
	if names.Rounding != nil {
		written = formula.NotingBound(lane.value)
	}
	truncate := len(e.Names) > 0 // a plain number must fit as it is written
	lane.write = writer(lane.kind, e.Text, written, truncate)
}

// countTerms refuses sums that are over the limit, before any is added.
func (c *computation) countTerms() error {
	var terms float64
	for _, lane := range c.lanes {
		if lane.expression == nil || !lane.expression.Mentions("sum") {
			continue
		}
		terms += formula.CountTerms(lane.value, c.count)
		if terms > formula.MaxTerms {
			return c.scope.placed(lane.expression, formula.ErrTooManyTerms)
		}
	}
	return nil
}

func (c *computation) generate(chunk *workload.Chunk) error {
	if err := c.checkTerms(); err != nil {
		return err
	}
	state := &formula.State{I: chunk.First}
	slack := slackWriter{chunk: chunk, numbers: c.numbersIn(chunk)}
	current := 0 // the lane, for a failure's message
	err := abort.Try(func() {
		for data := chunk.Data; len(data) > 0; state.I++ {
			for current = range c.lanes {
				lane := &c.lanes[current]
				state.Value, state.Bound = 0, 0
				if lane.write != nil {
					lane.write(data, state)
				}
				if c.slack {
					slack.add(c.slackOf(lane, state))
				}
				data = data[lane.kind.Bytes():]
			}
		}
	})
	if err != nil {
		return c.scope.placed(c.lanes[current].expression, fmt.Errorf("%w, for %s[%d]", err, c.name, state.I))
	}
	return nil
}

func (c *computation) numbersIn(chunk *workload.Chunk) int {
	var bytes int64
	for _, lane := range c.lanes {
		bytes += lane.kind.Bytes()
	}
	return len(chunk.Data) / int(bytes) * len(c.lanes)
}

// slackOf returns the slack of a lane that has just been evaluated. A bound that is well within the
// tolerance is left out, so that most references need no slack and can be compared on the device.
func (c *computation) slackOf(lane *computedLane, state *formula.State) float32 {
	switch {
	case lane.write == nil:
		return float32(math.Inf(1))
	case state.Bound > lane.relative*math.Abs(state.Value)/2 && state.Bound <= math.MaxFloat64:
		return float32(min(state.Bound, math.MaxFloat32))
	}
	return 0
}

// slackWriter gives a chunk its slack, once some number has any.
type slackWriter struct {
	chunk         *workload.Chunk
	numbers, next int
}

func (w *slackWriter) add(slack float32) {
	if slack > 0 && w.chunk.Slack == nil {
		w.chunk.Slack = make([]float32, w.numbers)
	}
	if slack > 0 {
		w.chunk.Slack[w.next] = slack
	}
	w.next++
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
