package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// Trial is one case on one device. It converts to and from bench.Trial, which documents it.
type Trial struct {
	Workload    *workload.Workload
	Case        workload.Case
	Device      backend.Info
	DropAboveUS float64
	Geometry    map[int]backend.Geometry
	Awkward     bool
}

// Origin returns the name or path by which the trial's workload is found.
func (t Trial) Origin() string { return cmp.Or(t.Workload.Origin, t.Workload.Name) }

// Problem spells the parameters that change what the trial computes.
func (t Trial) Problem() string {
	v, _ := t.Workload.Variant(t.Case.Variant)
	var problem workload.Params
	for _, d := range t.Case.Params {
		if slices.ContainsFunc(v.Params, func(p workload.Param) bool { return p.Name == d.Name && p.Problem }) {
			problem = append(problem, d)
		}
	}
	return problem.String()
}

// ReferenceCase returns the trials of the workload's reference variant for the trial's
// size and problem, at that variant's defaults, on those of the devices that it has a kernel for.
func (t Trial) ReferenceCase(devices []backend.Info) ([]Trial, error) {
	v, _ := t.Workload.Variant(t.Workload.Reference)
	sweep := Sweep{Workload: t.Workload, Math: t.Case.Math, Seed: t.Case.Seed, Params: map[string][]string{}}
	for _, p := range v.Params {
		value := p.Values[0]
		if p.Problem {
			value = cmp.Or(t.Case.Params.Get(p.Name), value)
		}
		sweep.Params[p.Name] = []string{value}
	}
	cases, err := sweep.casesOf(devices, v, t.Case.Size, func() error { return nil })
	if err != nil {
		return nil, err
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%w: the reference, variant %s, has no case at this size on these devices",
			workload.ErrUnsupported, v.Name)
	}
	return cases[0], nil
}

// SameCase reports whether two trials run the same case, on whatever devices.
func (t Trial) SameCase(other Trial) bool {
	a, b := t.Case, other.Case
	sameKernel := a.Variant == b.Variant && slices.Equal(a.Params, b.Params) && a.Math == b.Math
	return sameKernel && slices.Equal(a.Size, b.Size) && slices.Equal(a.Local, b.Local) && a.Seed == b.Seed
}
