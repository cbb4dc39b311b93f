package tune

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/tune/search"
	"github.com/twinbench/twinbench/workload"
)

// space is the cases of one problem on one device, as a search sees them. Its
// axes are the variant, the three sides of the local size, and each parameter.
type space struct {
	*search.Space
	sweep   bench.Sweep
	device  backend.Info
	size    backend.Dims
	problem workload.Params

	variants []spaceVariant
	axes     [][]string
	names    []string // of the parameters, whose axes follow the first four
	err      error    // the first that a constraint gave
}

const paramAxes = 4

type spaceVariant struct {
	workload.Variant
	locals map[[3]int]backend.Dims // by their indices on the axes
	values []map[int]bool          // for each parameter's axis; nil if the variant lacks it
}

func newSpace(sweep bench.Sweep, device backend.Info, size backend.Dims, problem workload.Params) (s *space, err error) {
	s = &space{sweep: sweep, device: device, size: size, problem: problem, axes: make([][]string, paramAxes)}
	for _, v := range sweep.VariantsAt(size) {
		if !v.Has(device.API) {
			continue
		}
		v.Params = slices.DeleteFunc(slices.Clone(v.Params), func(p workload.Param) bool { return p.API != "" && p.API != device.API })
		sv := spaceVariant{Variant: v, locals: map[[3]int]backend.Dims{}}
		s.place(0, v.Name)
		for _, local := range s.candidateLocals(v) {
			var at [3]int
			for axis := range at {
				at[axis] = s.place(1+axis, strconv.FormatInt(local.At(axis), 10))
			}
			sv.locals[at] = local
		}
		for _, p := range v.Params {
			if !slices.Contains(s.names, p.Name) {
				s.names, s.axes = append(s.names, p.Name), append(s.axes, nil)
			}
			i := slices.Index(s.names, p.Name)
			sv.values = append(sv.values, make([]map[int]bool, len(s.names)-len(sv.values))...)
			sv.values[i] = map[int]bool{}
			for _, value := range s.candidateValues(p) {
				sv.values[i][s.place(paramAxes+i, value)] = true
			}
		}
		s.variants = append(s.variants, sv)
	}
	s.Space, err = search.NewSpace(s.axes, s.allowed)
	return s, err
}

// place returns a value's index on an axis, adding it if it is new.
func (s *space) place(axis int, value string) int {
	if !slices.Contains(s.axes[axis], value) {
		s.axes[axis] = append(s.axes[axis], value)
	}
	return slices.Index(s.axes[axis], value)
}

func (s *space) candidateValues(p workload.Param) []string {
	if value := s.problem.Get(p.Name); value != "" {
		return []string{value}
	}
	p.Swept = true
	return s.sweep.Values(p)
}

// candidateLocals returns the local sizes that were listed, or else those that the device's limits suggest, the default first.
func (s *space) candidateLocals(v workload.Variant) []backend.Dims {
	dims := max(v.Dims, 1)
	switch listed := slices.DeleteFunc(slices.Clone(s.sweep.Locals), func(local backend.Dims) bool { return len(local) > dims }); {
	case len(v.DefaultLocals()[0]) == 0:
		return v.Locals
	case s.sweep.Locals != nil:
		return listed
	case v.Locals != nil && !v.OpenLocals:
		return v.Locals
	}
	// A GPU runs whole warps. Each local size costs a CPU a compilation, so it gets only powers of two.
	d, warp := s.device, int64(32)
	if d.Kind == backend.CPU || d.MaxLocalSize < warp {
		warp = 1
	}
	all := []backend.Dims{nil}
	for axis := range dims {
		var longer []backend.Dims
		for _, local := range all {
			for side := int64(1); side <= d.MaxLocalDims[axis] && side*local.Product() <= min(d.MaxLocalSize, 1024); side++ {
				if side&(side-1) == 0 || axis == 0 && warp > 1 && side%warp == 0 {
					longer = append(longer, append(slices.Clip(local), side))
				}
			}
		}
		all = longer
	}
	return slices.Insert(slices.DeleteFunc(all, func(local backend.Dims) bool { return local.Product()%warp != 0 }), 0, v.DefaultLocals()[0])
}

// caseAt returns the case of a point, and whether its variant has such a case.
func (s *space) caseAt(p search.Point) (workload.Case, bool) {
	v := &s.variants[p[0]]
	local, ok := v.locals[[3]int(p[1:paramAxes])]
	for i, value := range p[paramAxes:] {
		if has := i < len(v.values) && v.values[i] != nil; has && !v.values[i][value] || !has && value != 0 {
			return workload.Case{}, false
		}
	}
	c := workload.Case{Variant: v.Name, Size: s.size, Local: local, Math: cmp.Or(s.sweep.Math, backend.Strict), Seed: s.sweep.Seed}
	for _, param := range v.Params {
		axis := paramAxes + slices.Index(s.names, param.Name)
		c.Params = append(c.Params, backend.Define{Name: param.Name, Value: s.axes[axis][p[axis]]})
	}
	return c, ok
}

func (s *space) allowed(p search.Point) bool {
	c, ok := s.caseAt(p)
	w := s.sweep.Workload
	if ok && w.Allowed != nil {
		var err error
		ok, err = w.Allowed(c)
		s.err = cmp.Or(s.err, err)
	}
	// A local size that nobody asked for, and that the kernel does not take, is not worth a row.
	if ok && s.variants[p[0]].OpenLocals && s.sweep.Locals == nil {
		_, err := w.Describe(c, s.device)
		ok = !errors.Is(err, workload.ErrUnsupported)
	}
	return ok || s.err != nil // so that the search ends at once, and the error is met
}

// pointOf returns the point of a variant, local size and parameters, or nil if the space has none.
// A parameter that params lacks takes its value from fallback.
func (s *space) pointOf(variant string, local backend.Dims, params, fallback workload.Params) search.Point {
	p := make(search.Point, len(s.axes))
	if p[0] = slices.Index(s.axes[0], variant); p[0] < 0 {
		return nil
	}
	for axis := range 3 {
		p[1+axis] = slices.Index(s.axes[1+axis], strconv.FormatInt(local.At(axis), 10))
	}
	for _, param := range s.variants[p[0]].Params {
		axis := paramAxes + slices.Index(s.names, param.Name)
		p[axis] = slices.Index(s.axes[axis], cmp.Or(params.Get(param.Name), fallback.Get(param.Name), s.candidateValues(param)[0]))
	}
	if slices.Min(p) < 0 || !s.allowed(p) {
		return nil
	}
	return p
}

// defaults returns each variant's default: the first of each list or, where the constraints refuse that, the first local size that they allow.
func (s *space) defaults() (points []search.Point) {
	for _, v := range s.variants {
		for _, local := range s.candidateLocals(v.Variant) {
			if p := s.pointOf(v.Name, local, nil, nil); p != nil {
				points = append(points, p)
				break
			}
		}
	}
	return points
}

func (s *space) trial(p search.Point) bench.Trial {
	c, _ := s.caseAt(p)
	return bench.Trial{Workload: s.sweep.Workload, Case: c, Device: s.device}
}

// problems returns the combinations of the parameters that change what is computed. Each is tuned apart.
func problems(sweep bench.Sweep) []workload.Params {
	var params []workload.Param
	for _, v := range sweep.SelectedVariants() {
		for _, p := range v.Params {
			if p.Problem && !slices.ContainsFunc(params, func(known workload.Param) bool { return known.Name == p.Name }) {
				params = append(params, p)
			}
		}
	}
	return sweep.Cross(params)
}
