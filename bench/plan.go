package bench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// Sweep selects cases of one workload. What is left empty takes the workload's defaults.
type Sweep struct {
	Workload *workload.Workload
	Sizes    []backend.Dims
	Locals   []backend.Dims
	Variants []string
	Params   map[string][]string
	Math     backend.Math
	Seed     uint64
}

// Validate checks what can be checked without a device.
func (s Sweep) Validate() error {
	w := s.Workload
	if w == nil || w.Describe == nil || len(w.Variants) == 0 {
		return errors.New("a workload needs a Describe function and at least one variant")
	}
	if !slices.Contains([]backend.Math{"", backend.Strict, backend.Fast, backend.Native}, s.Math) {
		return fmt.Errorf("unknown math mode %q: use strict, fast or native", s.Math)
	}
	for _, size := range s.Sizes {
		if len(w.Axes) == 0 {
			return fmt.Errorf("%s takes no size", w.Name)
		} else if len(size) != len(w.Axes) || slices.Min(size) < 1 {
			return fmt.Errorf("size %s does not suit %s, which takes %s", size, w.Name, strings.Join(w.Axes, " x "))
		}
	}
	var known []string
	for _, v := range w.Variants {
		known = append(known, v.Name)
	}
	for _, name := range s.Variants {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no variant %q, only %s", w.Name, name, strings.Join(known, ", "))
		}
	}
	if w.Reference != "" && !slices.Contains(known, w.Reference) {
		return fmt.Errorf("the reference of %s is not one of its variants", w.Name)
	}
	for _, local := range s.Locals {
		if !slices.ContainsFunc(s.SelectedVariants(), func(v workload.Variant) bool { return len(local) <= max(v.Dims, 1) }) {
			return fmt.Errorf("local size %s has more dimensions than the launch of %s", local, w.Name)
		}
	}
	return s.validateParams()
}

func (s Sweep) validateParams() error {
	var params []workload.Param
	known := []string{}
	for _, v := range s.SelectedVariants() {
		for _, p := range v.Params {
			params, known = append(params, p), append(known, p.Name)
		}
	}
	for name, values := range s.Params {
		i := slices.Index(known, name)
		if i < 0 {
			slices.Sort(known)
			return fmt.Errorf("%s has no parameter %q; it has %s", s.Workload.Name, name, cmp.Or(strings.Join(slices.Compact(known), ", "), "none"))
		}
		for _, value := range values {
			if p := params[i]; !p.Open && !slices.Contains(p.Values, value) {
				return fmt.Errorf("parameter %s of %s cannot be %q, only %s", name, s.Workload.Name, value, strings.Join(p.Values, ", "))
			}
		}
	}
	return nil
}

// Over returns the sweep applied to each of some workloads, checked. A variant or
// a parameter need only be known to one of them: a workload that lacks the
// parameter runs without it, and one that has none of the variants is left out.
func (s Sweep) Over(workloads ...*workload.Workload) ([]Sweep, error) {
	hasVariant := func(w *workload.Workload, name string) bool { _, ok := w.Variant(name); return ok }
	hasParam := func(w *workload.Workload, name string) bool {
		return slices.ContainsFunc(Sweep{Workload: w, Variants: s.Variants}.SelectedVariants(), func(v workload.Variant) bool {
			return slices.ContainsFunc(v.Params, func(p workload.Param) bool { return p.Name == name })
		})
	}
	var sweeps []Sweep
	for _, w := range workloads {
		othersOnly := func(has func(*workload.Workload, string) bool, name string) bool {
			return !has(w, name) && slices.ContainsFunc(workloads, func(other *workload.Workload) bool { return has(other, name) })
		}
		one := s
		one.Workload, one.Params = w, maps.Clone(s.Params)
		one.Variants = slices.DeleteFunc(slices.Clone(s.Variants), func(name string) bool { return othersOnly(hasVariant, name) })
		maps.DeleteFunc(one.Params, func(name string, _ []string) bool { return othersOnly(hasParam, name) })
		if len(s.Variants) > 0 && len(one.Variants) == 0 {
			continue
		}
		if err := one.Validate(); err != nil {
			return nil, err
		}
		sweeps = append(sweeps, one)
	}
	return sweeps, nil
}

// SelectedVariants returns the variants that the sweep covers.
func (s Sweep) SelectedVariants() []workload.Variant {
	return slices.DeleteFunc(slices.Clone(s.Workload.Variants), func(v workload.Variant) bool {
		return len(s.Variants) > 0 && !slices.Contains(s.Variants, v.Name)
	})
}

// VariantsAt returns the selected variants that run at one of the sweep's sizes: all of them if it names its sizes, else those that have it by default.
func (s Sweep) VariantsAt(size backend.Dims) []workload.Variant {
	return slices.DeleteFunc(s.SelectedVariants(), func(v workload.Variant) bool {
		return len(s.Sizes) == 0 && v.Sizes != nil && !slices.ContainsFunc(v.Sizes, func(own backend.Dims) bool { return slices.Equal(own, size) })
	})
}

// SizesFor returns the sweep's sizes or, if it names none, the defaults of the device with the least memory.
func (s Sweep) SizesFor(devices []backend.Info) []backend.Dims {
	switch {
	case len(s.Sizes) > 0:
		return s.Sizes
	case s.Workload.Sizes == nil:
		return []backend.Dims{nil}
	}
	if i := slices.IndexFunc(devices, func(d backend.Info) bool { return d.Kind == backend.CPU }); i >= 0 {
		return s.Workload.Sizes(devices[i])
	}
	return s.Workload.Sizes(slices.MinFunc(devices, func(a, b backend.Info) int { return cmp.Compare(a.MemoryBytes, b.MemoryBytes) }))
}

func (s Sweep) locals(v workload.Variant) []backend.Dims {
	if len(s.Locals) > 0 && len(v.DefaultLocals()[0]) > 0 {
		return s.Locals
	}
	return v.DefaultLocals()
}

// Values returns the values that the sweep gives a parameter.
func (s Sweep) Values(p workload.Param) []string {
	if values := s.Params[p.Name]; len(values) > 0 {
		return values
	} else if p.Swept {
		return p.Values
	}
	return p.Values[:1]
}

// CheckCount refuses sweeps of more than [workload.MaxCases] cases. It needs no device.
func CheckCount(sweeps ...Sweep) error {
	var total float64
	for _, s := range sweeps {
		for _, v := range s.SelectedVariants() {
			count := float64(len(s.SizesFor([]backend.Info{{}})) * len(s.locals(v)))
			for _, p := range v.Params {
				count *= float64(len(s.Values(p)))
			}
			total += count
		}
	}
	if total > workload.MaxCases {
		return fmt.Errorf("the sweep has %.0f cases, over the limit of %d", total, workload.MaxCases)
	}
	return nil
}

// Plan lists the cases of sweeps on a group of devices. Each element is the
// trials to measure together. Cases that share their data are neighbours.
func Plan(devices []backend.Info, sweeps ...Sweep) ([][]Trial, error) {
	var plan [][]Trial
	for _, s := range sweeps {
		if err := s.Validate(); err != nil {
			return nil, err
		}
	}
	if err := CheckCount(sweeps...); err != nil {
		return nil, err
	}
	for _, s := range sweeps {
		for _, size := range s.SizesFor(devices) {
			start := len(plan)
			for _, v := range s.VariantsAt(size) {
				cases, err := s.plan(devices, v, size)
				if err != nil {
					return nil, err
				}
				plan = append(plan, cases...)
			}
			if err := checkDescriptions(plan[start:]); err != nil {
				return nil, err
			}
			slices.SortStableFunc(plan[start:], func(a, b []Trial) int { return cmp.Compare(b[0].problem(), a[0].problem()) })
		}
	}
	return plan, nil
}

// checkDescriptions describes each variant's first case, so that most mistakes show before anything has run.
func checkDescriptions(cases [][]Trial) error {
	for i, trials := range cases {
		if i > 0 && trials[0].Case.Variant == cases[i-1][0].Case.Variant {
			continue
		}
		for _, t := range trials {
			if _, err := t.Workload.Describe(t.Case, t.Device); err != nil && !errors.Is(err, workload.ErrUnsupported) {
				return err
			}
		}
	}
	return nil
}

// plan pairs devices on the parameters that both APIs have. Each API's own
// parameters advance in step; the API with fewer values repeats its last.
func (s Sweep) plan(devices []backend.Info, v workload.Variant, size backend.Dims) (plan [][]Trial, err error) {
	devices = slices.DeleteFunc(slices.Clone(devices), func(d backend.Info) bool { return !v.Has(d.API) })
	for _, shared := range s.combinations(v, "") {
		for _, local := range s.locals(v) {
			own, longest := make([][]Trial, len(devices)), 0
			for i, d := range devices {
				for _, params := range s.combinations(v, d.API) {
					c := workload.Case{Variant: v.Name, Size: size, Params: slices.Concat(shared, params), Local: local,
						Math: cmp.Or(s.Math, backend.Strict), Seed: s.Seed}
					allowed := true
					if s.Workload.Allowed != nil {
						if allowed, err = s.Workload.Allowed(c); err != nil {
							return nil, err
						}
					}
					if allowed {
						own[i] = append(own[i], Trial{Workload: s.Workload, Case: c, Device: d})
					}
				}
				longest = max(longest, len(own[i]))
			}
			for k := range longest {
				var trials []Trial
				for _, list := range own {
					if len(list) > 0 {
						trials = append(trials, list[min(k, len(list)-1)])
					}
				}
				plan = append(plan, trials)
			}
		}
	}
	return plan, nil
}

// combinations crosses the values of the parameters that belong to api, or to both if api is empty.
func (s Sweep) combinations(v workload.Variant, api backend.API) []workload.Params {
	return s.Cross(slices.DeleteFunc(slices.Clone(v.Params), func(p workload.Param) bool { return p.API != api }))
}

// Cross returns every combination of the values that the sweep gives some parameters.
func (s Sweep) Cross(params []workload.Param) []workload.Params {
	all := []workload.Params{nil}
	for _, p := range params {
		var longer []workload.Params
		for _, chosen := range all {
			for _, value := range s.Values(p) {
				longer = append(longer, append(slices.Clip(chosen), backend.Define{Name: p.Name, Value: value}))
			}
		}
		all = longer
	}
	return all
}
