package manifest

import (
	"fmt"
	"math"
	"strconv"
	"sync"

	"github.com/twinbench/twinbench/internal/format/ctype"
	"github.com/twinbench/twinbench/internal/format/lanes"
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
	keys := map[*expression]string{}
	byName := lanes.IsNamedStruct(t) // whose twin may have other fields besides
	for i, rule := range rules {
		lane := computedLane{expression: rule.expression, kind: t.Lanes[i].Kind}
		names := b.laneScope(rule)
		names.Random = b.draws(arg.name, strconv.Itoa(i), lane.kind)
		if byName {
			names.Random = b.draws(arg.name, t.Lanes[i].Name, lane.kind)
		}
		if e != nil && e.roundings[i] != nil && lane.kind.Real() {
			names.Rounding = e.roundings[i]
			lane.relative = max(names.Rounding.Relative, 2*roundingUnits[lane.kind])
		}
		if rule.expression != nil {
			b.within(rule.expression, func() { lane.compile(names, rule.values) })
			if _, known := keys[rule.expression]; !known {
				keys[rule.expression] = b.namesKey(rule.expression)
			}
			text := rule.Text + rule.key(byName, lane.kind)
			key = append(key, strconv.Itoa(i), t.Lanes[i].Name, text, keys[rule.expression])
		}
		c.slack = c.slack || rule.expression == nil || names.Rounding != nil
		c.lanes = append(c.lanes, lane)
	}
	if unlike := b.layout(&arg.field).unlike; unlike != nil {
		key = b.twinsKey(arg, unlike, e != nil)
	}
	c.checkTerms = sync.OnceValue(c.countTerms)
	return newArray(t, count, c.generate, key)
}

// key spells what decides a lane beyond its name and its expression. The name of a struct does not tell its kinds.
func (r laneRule) key(ofNamedStruct bool, kind workload.Kind) string {
	if !ofNamedStruct && r.values == nil && !r.Mentions(componentName) {
		return ""
	}
	return fmt.Sprint(" ", kind, r.component, r.values)
}

// twinsKey identifies the fill or the reference of a struct that the APIs declare with other fields.
// It is the same in all of them, so that what they compute from it is still compared.
func (b bufferScope) twinsKey(arg *argument, types []workload.Type, isReference bool) []string {
	which, given := fillOf, arg.at.get("fill")
	if isReference {
		which, given = expectOf, arg.at.get("expect")
	}
	key := []string{arg.name, fmt.Sprint(b.layout(&arg.field).Values)}
	if given != nil {
		key = append(key, given.canonical())
	}
	for _, t := range types {
		key = append(key, lanes.Spelling(t))
	}
	for _, e := range which(&arg.field).expressions() {
		key = append(key, b.namesKey(e), b.c.Params.Get(e.Text))
	}
	return key
}

func (lane *computedLane) compile(names formula.Scope, values []ctype.Value) {
	e := lane.expression
	lane.value = e.Compile(names)
	if values != nil {
		lane.value = picked(values, lane.value)
	}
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
