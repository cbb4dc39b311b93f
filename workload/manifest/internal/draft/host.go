package draft

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/twinbench/twinbench/workload/manifest/internal/draft/infer"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/poly"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/trace"
)

// bindHostScalars makes a symbol of each value that the host code passes, unless it follows from others.
func (d *draft) bindHostScalars() {
	for _, plain := range []bool{true, false} {
		for _, s := range d.steps {
			for i, p := range s.kernels[0].Params {
				given := s.hostArgument(i)
				isFree := given.Known && given.Literal == "" && given.Number.Uniform() && !given.Number.IsNumber()
				if !isFree || isBuffer(p) || trace.SizeOf(p.Type) == 1 || (given.Number.Atom() != nil && given.Number.Atom().Kind == poly.Symbol) != plain {
					continue
				}
				if value, follows := d.fromHost(given.Number); follows && !value.IsNumber() {
					continue
				}
				usual, known := d.sources[0].host.Value(given.Number)
				if !known {
					usual = 0
				}
				d.symbol("host "+given.Number.Key(), infer.Symbol{Name: p.Name, Real: !trace.IsWhole(p.Type), Usual: usual})
				d.compounds = append(d.compounds, given.Number)
			}
		}
	}
}

// fromHost returns an expression of the host's in the manifest's symbols, if all that it depends on is known.
func (d *draft) fromHost(p poly.Poly) (poly.Poly, bool) {
	for _, compound := range d.compounds { // such as w*h, where only the product is passed
		if times, rest := p.Divide(compound); compound.Atom() == nil && !times.Is(0) {
			inner, known := d.fromHost(times)
			added, knownToo := d.fromHost(rest)
			return inner.Times(d.values["host "+compound.Key()]).Plus(added), known && knownToo
		}
	}
	known := true
	var result poly.Poly
	for _, t := range p.Terms() {
		product := poly.Int(t.Factor)
		for _, a := range t.Atoms {
			value, ok := d.atomFromHost(a)
			product = product.Times(value)
			known = known && ok
		}
		result = result.Plus(product)
	}
	return result, known
}

func (d *draft) atomFromHost(a *poly.Atom) (poly.Poly, bool) {
	if value, ok := d.values["host "+a.Poly().Key()]; ok {
		return value, true
	}
	switch a.Kind {
	case poly.Symbol:
		if value, ok := d.macroFromHost(a.Name); ok {
			return value, true
		}
		value, known := d.sources[0].host.Value(a.Poly())
		return poly.Int(value), known
	case poly.Counter:
		return a.Poly(), true
	case poly.Unknown, poly.Loaded, poly.Choice:
		return poly.Poly{}, false
	}
	x, known := d.fromHost(a.Args[0])
	y, knownToo := d.fromHost(a.Args[1])
	return poly.Apply(a.Kind, x, y), known && knownToo
}

// macroFromHost returns the value of a macro that kernels use too.
func (d *draft) macroFromHost(name string) (poly.Poly, bool) {
	for _, s := range d.steps {
		if lead := s.kernels[0]; slices.Contains(lead.macros, name) {
			return lead.values[name], true
		}
	}
	return poly.Poly{}, false
}

// A loop whose length is no size keeps it up to mostPasses, and else makes fewPasses.
const (
	mostPasses = 16
	fewPasses  = 3

	mostFlaggedPasses = 100
)

// bindLoops puts the steps into the host's loops, as far as those are more than a way to time them.
func (d *draft) bindLoops() {
	loops := map[string]*loop{}
	for _, s := range d.steps {
		if s.launch == nil {
			continue
		}
		for _, test := range s.launch.Loops {
			key := test.Counter.Key()
			if _, known := loops[key]; !known {
				loops[key] = d.loopOf(test, s)
			}
			if loops[key] != nil {
				s.loops = append(s.loops, loops[key])
			}
		}
	}
}

// loopOf returns a loop that begins with a step, or nil if it is not needed.
func (d *draft) loopOf(test poly.Cond, first *step) *loop {
	counter := test.Counter
	inside := slices.DeleteFunc(slices.Clone(d.steps), func(s *step) bool {
		return s.launch == nil || !slices.ContainsFunc(s.launch.Loops, func(c poly.Cond) bool { return c.Counter.Is(counter) })
	})
	counted := slices.ContainsFunc(inside, func(s *step) bool { return s.counts(counter) })
	l := &loop{swap: d.swapped(counter)}
	passes, known := d.passes(test)
	if !known {
		l.flag = d.flagOf(inside)
	}
	if !counted && l.swap == nil && l.flag == nil && len(inside) == 1 {
		return nil
	}
	place := fmt.Sprintf("%s:%d", filepath.Base(first.launch.At.File), first.launch.At.Line)
	switch {
	case l.flag != nil:
		passes = poly.Int(mostFlaggedPasses)
		l.note = "at most; the host code goes on as long as the kernels set " + l.flag.name
	case !known:
		passes = poly.Int(fewPasses)
		l.note = ToDo + "say how often the loop around " + place + " runs, or give it an until"
	case passes.Constant() > mostPasses && passes.IsNumber():
		l.note = fmt.Sprintf("the host code makes %s passes", passes)
		passes = poly.Int(fewPasses)
	case !counted && passes.Is(1):
		return nil
	}
	l.test = poly.Below(counter.Poly(), passes)
	l.test.Counter = counter
	return l
}

// counts reports whether a step's scalars or its grid depend on the pass of a loop.
func (s *step) counts(counter *poly.Atom) bool {
	for _, a := range s.kernels[0].args {
		if a != nil && slices.ContainsFunc(slices.Collect(maps.Values(a.fields)), func(p poly.Poly) bool { return p.Mentions(counter) }) {
			return true
		}
	}
	return false
}

func (d *draft) passes(test poly.Cond) (poly.Poly, bool) {
	for _, slack := range poly.Slacks(test) {
		step, room := slack.Split(test.Counter)
		if step.Is(0) || room.Mentions(test.Counter) {
			continue
		}
		step, known := d.fromHost(step.Scale(-1))
		room, knownToo := d.fromHost(room.Add(1))
		if known && knownToo && step.Uniform() && step.Equal(step.RoundedUp()) && step.Constant() >= 0 {
			return poly.Apply(poly.Ceiling, room, step), true
		}
	}
	return poly.Poly{}, false
}

// swapped returns the two buffers that trade places in a loop, or nil.
func (d *draft) swapped(counter *poly.Atom) []*buffer {
	regions := d.sources[0].host.Swaps[counter.Key()]
	pair := slices.DeleteFunc(slices.Clone(d.buffers), func(b *buffer) bool {
		return b.host.Region() == nil || !slices.Contains(regions, b.host.Region())
	})
	if len(pair) != 2 {
		return nil
	}
	return pair
}

// hostLaunch returns the host's grid, and its block if that is known.
func (d *draft) hostLaunch(s *step) (grid []poly.Poly, block []int64) {
	if s.launch == nil {
		return nil, nil
	}
	for _, side := range s.launch.Block {
		n, known := d.sources[0].host.Value(side)
		if !known || n < 1 {
			return nil, nil
		}
		block = append(block, n)
	}
	for len(block) > s.kernels[0].trace.Dims() && block[len(block)-1] == 1 {
		block = block[:len(block)-1]
	}
	for axis, groups := range s.launch.Grid {
		value, known := d.fromHost(groups)
		if !known && axis < len(block) { // a size that is a product with the block may have been divided away
			value, known = d.fromHost(groups.Times(s.launch.Block[axis]))
			value = poly.Apply(poly.Ceiling, value, poly.Int(block[axis]))
		}
		if !known || !s.keepsCounters(value) {
			value = poly.Poly{}
		}
		grid = append(grid, value)
	}
	return grid, block
}

// keepsCounters reports whether the step is still within each loop whose pass an expression depends on.
func (s *step) keepsCounters(p poly.Poly) bool {
	return !slices.ContainsFunc(p.Find(poly.Counter), func(counter *poly.Atom) bool {
		return !slices.ContainsFunc(s.loops, func(l *loop) bool { return l.test.Counter.Is(counter) })
	})
}

// flagOf returns the buffer of one whole number that some steps do nothing with but set, or nil.
func (d *draft) flagOf(steps []*step) *buffer {
	for _, s := range steps {
		k := s.kernels[0]
		for _, a := range k.trace.Accesses {
			b := k.regions[a.Region.Name]
			isOther := func(other trace.Access) bool {
				return other.Region == a.Region && (other.Mode != trace.Write || !other.Offset.Is(0))
			}
			if b != nil && trace.IsWhole(b.typ) && a.Stored.Known && a.Stored.Number.IsNumber() &&
				!slices.ContainsFunc(k.trace.Accesses, isOther) {
				b.cleared = "0"
				if a.Stored.Number.Is(0) {
					b.cleared = "1"
				}
				return b
			}
		}
	}
	return nil
}
