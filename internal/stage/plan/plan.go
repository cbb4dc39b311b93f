// Package plan turns sweeps into cases, each with the trials to measure together. It opens no device.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// CheckCount refuses sweeps of more than [workload.MaxCases] cases.
func CheckCount(sweeps []Sweep) error {
	var total float64
	for _, s := range sweeps {
		sizes := s.SizesFor([]backend.Info{{}})
		for _, v := range s.SelectedVariants() {
			count := float64(len(sizes) * len(s.locals(v)))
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

// Each calls visit with the trials of each case of the sweeps. Cases that share their data are neighbours.
func Each(devices []backend.Info, sweeps []Sweep, visit func([]Trial)) error {
	for _, s := range sweeps {
		if err := s.Validate(); err != nil {
			return err
		}
	}
	if err := CheckCount(sweeps); err != nil {
		return err
	}
	for _, s := range sweeps {
		for _, size := range s.SizesFor(devices) {
			cases, err := s.casesAt(devices, size)
			if err != nil {
				return err
			}
			for _, trials := range cases {
				visit(trials)
			}
		}
	}
	return nil
}

// casesAt returns the cases of one size, grouped by their problem.
func (s Sweep) casesAt(devices []backend.Info, size backend.Dims) ([][]Trial, error) {
	var all [][]Trial
	for _, v := range s.VariantsAt(size) {
		cases, err := s.casesOf(devices, v, size)
		if err != nil {
			return nil, err
		}
		if len(cases) > 0 {
			if err := checkDescriptions(cases[0]); err != nil {
				return nil, err
			}
		}
		all = append(all, cases...)
	}
	slices.SortStableFunc(all, func(a, b []Trial) int { return cmp.Compare(b[0].Problem(), a[0].Problem()) })
	return all, nil
}

// checkDescriptions describes trials, so that most mistakes show before anything has run.
func checkDescriptions(trials []Trial) error {
	for _, t := range trials {
		_, err := t.Workload.Describe(t.Case, t.Device)
		if err != nil && !errors.Is(err, workload.ErrUnsupported) {
			return err
		}
	}
	return nil
}

// casesOf returns one variant's cases at one size. Devices are paired on the parameters that all APIs have.
func (s Sweep) casesOf(devices []backend.Info, v workload.Variant, size backend.Dims) ([][]Trial, error) {
	devices = slices.DeleteFunc(slices.Clone(devices), func(d backend.Info) bool { return !v.Has(d.API) })
	var cases [][]Trial
	for _, shared := range s.combinations(v, "") {
		for _, local := range s.locals(v) {
			c := workload.Case{
				Variant: v.Name, Size: size, Params: shared, Local: local,
				Math: cmp.Or(s.Math, backend.Strict), Seed: s.Seed,
			}
			byDevice := make([][]Trial, len(devices))
			for i, d := range devices {
				trials, err := s.trialsOn(d, v, c)
				if err != nil {
					return nil, err
				}
				byDevice[i] = trials
			}
			cases = append(cases, inStep(byDevice)...)
		}
	}
	return cases, nil
}

// trialsOn completes a case with each combination of the parameters that only the device's API has.
func (s Sweep) trialsOn(d backend.Info, v workload.Variant, shared workload.Case) ([]Trial, error) {
	var trials []Trial
	for _, own := range s.combinations(v, d.API) {
		c := shared
		c.Params = slices.Concat(shared.Params, own)
		if s.Workload.Allowed != nil {
			allowed, err := s.Workload.Allowed(c)
			if err != nil {
				return nil, err
			}
			if !allowed {
				continue
			}
		}
		trials = append(trials, Trial{Workload: s.Workload, Case: c, Device: d})
	}
	return trials, nil
}

// inStep makes cases of the devices' first trials, of their second, and so on. A device with fewer repeats its last.
func inStep(byDevice [][]Trial) [][]Trial {
	longest := 0
	for _, trials := range byDevice {
		longest = max(longest, len(trials))
	}
	cases := make([][]Trial, longest)
	for k := range cases {
		for _, trials := range byDevice {
			if len(trials) > 0 {
				cases[k] = append(cases[k], trials[min(k, len(trials)-1)])
			}
		}
	}
	return cases
}

// combinations crosses the values of the parameters that belong to api, or to all if api is empty.
func (s Sweep) combinations(v workload.Variant, api backend.API) []workload.Params {
	return s.Cross(slices.DeleteFunc(slices.Clone(v.Params), func(p workload.Param) bool { return p.API != api }))
}
