package manifest

import (
	"regexp"
	"slices"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/internal/format/preprocess"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// demand is what a kernel's attributes ask of its local size. The zero value asks nothing.
type demand struct {
	exactly [3]int64 // by reqd_work_group_size
	most    int64    // work-items, by __launch_bounds__
}

func (d demand) isExact() bool { return d.exactly[0] > 0 }

func (d demand) metBy(local backend.Dims) bool {
	sides := [3]int64{local.At(0), local.At(1), local.At(2)}
	return (!d.isExact() || sides == d.exactly) && (d.most == 0 || local.Product() <= d.most)
}

// shape returns the largest local size that meets the demand, with at least so many dimensions, or nil for any.
func (d demand) shape(dims int) backend.Dims {
	const side = 16 // along x, where there is a choice
	sides := d.exactly
	switch {
	case d.isExact():
	case d.most == 0:
		return nil
	case dims > 1 && d.most%side == 0:
		sides = [3]int64{side, d.most / side, 1}
	default:
		sides = [3]int64{d.most, 1, 1}
	}
	used := len(sides)
	for used > dims && sides[used-1] == 1 {
		used--
	}
	return sides[:used]
}

// demanding is a step whose source has such attributes. Reading them takes a pass over the source, and a search asks
// about far more cases than it tries, so they are read once for each value of the parameters that change them.
type demanding struct {
	*variant
	target *target
	step   *step
	index  int // among its target's

	deciding     func() []string // those parameters
	followsLocal func() bool
	known        sync.Map // a demand for each key
}

var attributeName = regexp.MustCompile(`reqd_work_group_size|launch_bounds`)

func (v *variant) demandingSteps() []*demanding {
	var all []*demanding
	for _, t := range v.targets {
		for i, s := range t.steps {
			if attributeName.MatchString(s.source.all) {
				d := &demanding{variant: v, target: t, step: s, index: i}
				d.deciding = sync.OnceValue(d.findDeciding)
				d.followsLocal = sync.OnceValue(d.followsTheLocalSize)
				all = append(all, d)
			}
		}
	}
	return all
}

// in returns the demand in a case, and the local size that the step has there.
// Where the case is at fault it demands nothing, for its description will say what is wrong.
func (d *demanding) in(c workload.Case) (wanted demand, local backend.Dims) {
	_ = abort.Try(func() {
		local = d.scopeOf(c).c.Local
		key := c.Size.String()
		if d.followsLocal() {
			key += " " + local.String()
		}
		for _, name := range d.deciding() {
			key += "\n" + c.Params.Get(name)
		}
		known, found := d.known.Load(key)
		if !found {
			known = d.read(c)
			d.known.Store(key, known)
		}
		wanted = known.(demand)
	})
	return wanted, local
}

// scopeOf returns the scope in which the step is compiled.
func (d *demanding) scopeOf(c workload.Case) scope {
	s := d.scope(c, d.target.api)
	s.c.Local = s.localSize(d.step)
	return s
}

// followsTheLocalSize reports whether the demand changes with the local size, as one of LOCAL_X does.
func (d *demanding) followsTheLocalSize() bool {
	c := d.caseAt(first)
	usual := d.read(c)
	c.Local = backend.Dims{3, 5, 7}[:max(d.Dims, 1)]
	return d.read(c) != usual
}

// read finds the demand in the source.
func (d *demanding) read(c workload.Case) (wanted demand) {
	_ = abort.Try(func() {
		s := d.scopeOf(c)
		kernel := s.expand(d.step.kernel)
		source := d.step.source
		options := preprocess.Options{
			Language: d.target.language,
			Include:  source.Include,
			Defines:  s.macros(d.step, kernel),
		}
		unit, err := cdecl.Parse(source.Name, source.Text, options)
		if err != nil {
			return
		}
		if found := unit.Find(kernel); len(found) == 1 {
			wanted = demandOf(found[0])
		}
	})
	return wanted
}

// demandOf leaves out an attribute whose numbers cannot be worked out.
func demandOf(f *cdecl.Function) demand {
	var d demand
	if most := positives(f, f.LaunchBounds); len(most) > 0 {
		d.most = most[0]
	}
	if sides := positives(f, f.RequiredSize); len(sides) == len(d.exactly) {
		d.exactly = [3]int64(sides)
	}
	return d
}

// positives works out an attribute's arguments, up to the first that is no positive number.
func positives(f *cdecl.Function, args [][]cdecl.Token) []int64 {
	var numbers []int64
	for _, arg := range args {
		n, ok := f.Scope.Eval(arg)
		if !ok || n < 1 {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// findDeciding returns the parameters that change the demand. Of a small space it names them all. In a
// larger one it changes each in turn, from the first values of all the others and from their last.
func (d *demanding) findDeciding() []string {
	const small = 512 // combinations
	combinations := 1
	var all, deciding []string
	for _, p := range d.Params {
		combinations = min(combinations*len(p.Values), small+1)
		all = append(all, p.Name)
	}
	if combinations <= small {
		return all
	}
	for _, base := range []workload.Case{d.caseAt(first), d.caseAt(last)} {
		usual := d.read(base)
		for i, p := range d.Params {
			differs := func(c workload.Case) bool { return d.read(c) != usual }
			// One with a single value costs nothing, and may be given others on the command line.
			if len(p.Values) == 1 || slices.ContainsFunc(d.variations(base, i), differs) {
				deciding = append(deciding, p.Name)
			}
		}
	}
	return deciding
}

func first(values []string) string { return values[0] }
func last(values []string) string  { return values[len(values)-1] }

// caseAt returns the case at the first size and local size that has one of each parameter's values.
func (v *variant) caseAt(pick func([]string) string) workload.Case {
	c := workload.Case{Variant: v.Name, Size: v.Sizes[0], Local: v.DefaultLocals()[0]}
	for _, p := range v.Params {
		c.Params = append(c.Params, backend.Define{Name: p.Name, Value: pick(p.Values)})
	}
	return c
}

// variations returns a case with some values, from all over its list, of the parameter at an index.
func (v *variant) variations(base workload.Case, index int) []workload.Case {
	const most = 8
	values := v.Params[index].Values
	count := min(most, len(values))
	var cases []workload.Case
	for i := range count {
		c := base
		c.Params = slices.Clone(base.Params)
		c.Params[index].Value = values[i*(len(values)-1)/max(count-1, 1)]
		cases = append(cases, c)
	}
	return cases
}
