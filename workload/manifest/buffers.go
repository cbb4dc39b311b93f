package manifest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// array is what a buffer holds before or after the launch, which expressions can read.
type array struct {
	typ      workload.Type
	count    int64
	generate workload.Generator
	key      string // changes whenever the contents may
	whole    func() ([]byte, error)
}

func newArray(t workload.Type, count int64, generate workload.Generator, key ...any) *array {
	return &array{t, count, generate, digest(t.Name, count, key), sync.OnceValues(func() ([]byte, error) {
		size := t.PackedBytes()
		data := make([]byte, count*size)
		return data, parallel.For(count, 1<<12, func(lo, hi int64) error { return generate(&workload.Chunk{First: lo, Data: data[lo*size : hi*size]}) })
	})}
}

// buffers describes one case's buffers.
type buffers struct {
	scope
	before, expected map[string]*array
}

func (s scope) buffers() []workload.Buffer {
	b := buffers{s, map[string]*array{}, map[string]*array{}}
	args := slices.DeleteFunc(slices.Clone(s.args), func(arg *argument) bool { return !arg.buffer() })
	all, inputs := make([]workload.Buffer, len(args)), s.inputsKey()
	for i, arg := range args {
		t, _ := s.layout(&arg.field)
		all[i] = workload.Buffer{Name: arg.name, Type: t, Count: s.whole(arg.count, 1), Role: arg.role, Partial: arg.partial, Symbol: arg.symbol}
		if arg.has(fillOf) || arg.role == workload.In || arg.role == workload.InOut {
			fill := b.fill(arg, t, all[i].Count)
			b.before[arg.name], all[i].Fill, all[i].Key = fill, fill.generate, fill.key
			if !arg.summed && arg.role != workload.Scratch { // whose counts may follow the local size
				inputs += fill.key
			}
		}
	}
	for i, arg := range args {
		if !all[i].Output() {
			continue
		}
		judged := all[i]
		judged.Tolerance = s.tolerance(arg, judged.Type)
		if arg.summed {
			all[i].Unordered = true
			judged = workload.Buffer{Name: "sum(" + arg.name + ")", Type: judged.Type.Total(), Count: 1, Role: workload.Out, TotalOf: arg.name, Tolerance: judged.Tolerance}
		}
		if arg.has(expectOf) {
			expect := b.expect(arg, all[i])
			judged.Expect, judged.Key = expect.generate, judged.Key+expect.key
		} else if judged.Key += inputs; !arg.summed {
			judged.Key += b.namesKey(arg.count) // outputs for each group differ with the groups, even where their counts meet
		}
		if arg.summed {
			all = append(all, judged)
		} else {
			all[i] = judged
		}
	}
	return all
}

// inputsKey covers what decides an output, apart from the buffers.
func (s scope) inputsKey() (key string) {
	for _, arg := range s.args {
		if arg.count == nil {
			_, packed := s.scalar(arg)
			key += fmt.Sprintf("%s=%x ", arg.name, packed)
		}
	}
	for _, p := range s.Params {
		if p.Problem {
			key += p.Name + "=" + s.c.Params.Get(p.Name) + " "
		}
	}
	for _, step := range s.steps[s.api] {
		if step.repeat != nil {
			key += strconv.FormatInt(s.whole(step.repeat, 0), 10) + " "
		}
	}
	return key
}

// namesKey spells the values of the names in an expression, the sizes aside.
func (b buffers) namesKey(e *expression) (key string) {
	for _, name := range e.Names {
		if slices.Contains(b.axes, name) && b.before[name] == nil && b.expected[name] == nil {
			continue
		}
		if arg := b.argument(name); arg != nil && arg.count == nil && !slices.Contains(b.axes, name) {
			_, packed := b.scalar(arg)
			key += fmt.Sprintf("%x", packed)
		}
		_ = abort.Try(func() { // a name that has no value here, such as a function's, adds nothing
			if v, err := b.scope.lookup([]string{name}, nil); err == nil {
				key += v.String() + " "
			}
		})
		for _, a := range []*array{b.before[name], b.expected[name]} {
			if a != nil {
				key += a.key
			}
		}
	}
	return key
}

// relativeError is the default tolerance's share of a value.
func (s scope) relativeError(t workload.Type) float64 {
	switch has := func(kind workload.Kind) bool {
		return slices.ContainsFunc(t.Lanes, func(lane workload.Lane) bool { return lane.Kind == kind })
	}; {
	case has(workload.Float) && s.c.Math != backend.Strict:
		return 1e-4
	case has(workload.Float):
		return 1e-5
	case has(workload.Double) && s.c.Math != backend.Strict:
		return 1e-11
	case has(workload.Double):
		return 1e-12
	}
	return 0
}

func (s scope) tolerance(arg *argument, t workload.Type) workload.Tolerance {
	if arg.tolerance != nil {
		return *arg.tolerance
	}
	return workload.Tolerance{Rel: s.relativeError(t), Typical: s.relativeError(t)}
}

// file returns the contents of a file, which must have so many elements unless count is 0.
func (b buffers) file(arg *argument, name *template, t workload.Type, count int64) *array {
	path := b.files.path(b.expand(name))
	f, err := npy.Open(path, t)
	if err != nil {
		arg.at.fail("%s: %v", arg.name, err)
	} else if count != 0 && f.Count != count {
		arg.at.fail("%s holds %d elements of %s, and the count of %s is %d", path, f.Count, t.Name, arg.name, count)
	}
	a := newArray(t, f.Count, nil, path)
	a.whole = sync.OnceValues(f.Read)
	a.generate = func(c *workload.Chunk) error {
		data, err := a.whole()
		if err == nil {
			copy(c.Data, data[c.First*t.PackedBytes():])
		}
		return err
	}
	return a
}

func (b buffers) fill(arg *argument, t workload.Type, count int64) *array {
	if arg.fill.file != nil {
		return b.file(arg, arg.fill.file, t, count)
	}
	rules := b.laneRules(&arg.field, fillOf)
	for i, rule := range rules {
		if rule.expression == nil {
			rules[i].expression = &expression{randomReal, arg.at}
			if !t.Lanes[i].Kind.Real() {
				rules[i].Formula = randomWhole
			}
		}
	}
	return b.computed(arg, rules, t, count, nil)
}

var (
	randomReal, _  = formula.Parse("rand()")
	randomWhole, _ = formula.Parse("100*rand()")
)

// expect returns the right answer: of the buffer's elements or, if it is compared by its sum, of its total.
func (b buffers) expect(arg *argument, buffer workload.Buffer) (a *array) {
	t, count := buffer.Type, buffer.Count
	// The error of a sum grows with the size of its terms, and in a long one with the root of their number.
	relative, roundoff, shared := b.relativeError(t), 0x1p-53, 1.0
	if relative > 1e-9 {
		roundoff = 0x1p-24
	}
	slack := func(magnitude, terms float64) float32 {
		if arg.tolerance != nil || relative == 0 {
			return 0
		}
		return float32(min(magnitude*max(relative, 2*roundoff*math.Sqrt(terms/shared)), math.MaxFloat32))
	}
	rules := b.laneRules(&arg.field, expectOf)
	switch {
	case arg.expect.file != nil && arg.summed:
		return total(b.file(arg, arg.expect.file, t, 0), slack)
	case arg.expect.file != nil:
		a = b.file(arg, arg.expect.file, t, count)
	case arg.summed && !slices.ContainsFunc(rules, func(r laneRule) bool { return r.expression != nil && r.Mentions("i") }):
		shared = float64(count)
		return b.computed(arg, rules, t.Total(), 1, slack)
	default:
		a = b.computed(arg, rules, t, count, slack)
	}
	if b.expected[arg.name] = a; arg.summed {
		return total(a, slack)
	}
	return a
}

// total returns the totals of an array's lanes.
func total(a *array, slack func(magnitude, terms float64) float32) *array {
	return newArray(a.typ.Total(), 1, func(c *workload.Chunk) error {
		data, err := a.whole()
		sums, magnitudes := backend.Values[float64](c.Data), make([]float64, len(a.typ.Lanes))
		for clear(sums); len(data) > 0; {
			for i, lane := range a.typ.Lanes {
				x := lane.Kind.Value(data)
				sums[i], magnitudes[i], data = sums[i]+x, magnitudes[i]+math.Abs(x), data[lane.Kind.Bytes():]
			}
		}
		for _, magnitude := range magnitudes {
			c.Slack = append(c.Slack, slack(magnitude, 1))
		}
		return err
	}, a.key)
}

// computed returns the array that expressions give. With slack it is a right answer, and a lane without an expression is not judged.
func (b buffers) computed(arg *argument, rules []laneRule, t workload.Type, count int64, slack func(magnitude, terms float64) float32) *array {
	writers, key, needsSlack := make([]func([]byte, *formula.State), len(rules)), []string{arg.name}, false
	for i, rule := range rules {
		if needsSlack = needsSlack || slack != nil && (rule.expression == nil || rule.Mentions("sum")); rule.expression == nil {
			continue
		}
		b.within(rule.expression, func() {
			v := rule.Compile(formula.Scope{Lookup: b.lookup(rule.component), Terms: formula.MaxTerms / float64(count), Random: func(n int) formula.Value {
				stream := random.New(b.c.Seed, fmt.Sprint(arg.name, " ", i, " ", n))
				if t.Lanes[i].Kind == workload.Float {
					return formula.Value{Real: func(s *formula.State) float64 { return float64(stream.Float32(s.I)) }}
				}
				return formula.Value{Real: func(s *formula.State) float64 { return stream.Float64(s.I) }}
			}})
			writers[i] = writer(t.Lanes[i].Kind, rule.Text, v, len(rule.Names) > 0)
		})
		key = append(key, strconv.Itoa(i), rule.Text, b.namesKey(rule.expression))
	}
	sizes := make([]int64, len(t.Lanes))
	for i, lane := range t.Lanes {
		sizes[i] = lane.Kind.Bytes()
	}
	return newArray(t, count, func(c *workload.Chunk) error {
		state, lane := &formula.State{I: c.First}, 0
		err := abort.Try(func() {
			for data := c.Data; len(data) > 0; state.I++ {
				for lane = range writers {
					extra := float32(math.Inf(1))
					if state.Magnitude, state.Terms = 0, 0; writers[lane] != nil {
						writers[lane](data, state)
					}
					if data = data[sizes[lane]:]; needsSlack {
						if writers[lane] != nil {
							extra = slack(state.Magnitude, state.Terms)
						}
						c.Slack = append(c.Slack, extra)
					}
				}
			}
		})
		if err == nil {
			return nil
		}
		return abort.Try(func() {
			b.within(rules[lane].expression, func() { abort.Fail("%w, for %s[%d]", err, arg.name, state.I) })
		})
	}, key)
}

// lookup adds i and the arrays so far to the scope's names.
func (b buffers) lookup(component int) func([]string, func(*formula.State) int64) (formula.Value, error) {
	return func(path []string, index func(*formula.State) int64) (formula.Value, error) {
		a := b.before[path[0]]
		switch arg := b.argument(path[0]); {
		case index == nil && len(path) == 1 && path[0] == "i":
			return formula.Whole(func(s *formula.State) int64 { return s.I }), nil
		case index == nil && arg != nil && arg.count == nil && !slices.Contains(b.axes, path[0]) && b.c.Params.Get(path[0]) == "":
			t, packed := b.scalar(arg)
			return readLane(t, path, component, func(*formula.State) []byte { return packed })
		case index != nil && path[0] == "expected" && len(path) > 1 && arg == nil:
			if path = path[1:]; b.expected[path[0]] == nil {
				return formula.Value{}, fmt.Errorf("expected.%s needs an earlier buffer %s that has an expect", path[0], path[0])
			}
			a = b.expected[path[0]]
		case index == nil || arg == nil || !arg.buffer():
			return b.scope.lookup(path, index)
		case a == nil:
			return formula.Value{}, fmt.Errorf("%s has no contents yet: a fill reads only earlier buffers, and an output has none unless it has a fill", path[0])
		}
		size := a.typ.PackedBytes()
		return readLane(a.typ, path, component, func(s *formula.State) []byte {
			data, err := a.whole()
			i := index(s)
			if err != nil {
				abort.Fail("%w", err)
			} else if i < 0 || i >= a.count {
				abort.Fail("%s[%d] is outside its %d elements", path[0], i, a.count)
			}
			return data[i*size:]
		})
	}
}
