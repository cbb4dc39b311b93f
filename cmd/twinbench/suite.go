package main

import (
	"maps"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
)

// suiteSweeps narrows sweeps to what characterises a card: each workload's
// speed case. A CPU gets one local size, since each costs it a compilation.
func suiteSweeps(sweeps []bench.Sweep, devices []backend.Info) []bench.Sweep {
	onCPU := slices.ContainsFunc(devices, func(d backend.Info) bool { return d.Kind == backend.CPU })
	var narrowed []bench.Sweep
	for _, s := range sweeps {
		s = atSpeedCase(s, devices)
		if s.Workload.Name == "fma" && s.Params["real"] == nil {
			s.Params = maps.Clone(s.Params)
			s.Params["real"] = []string{"float", "double"}
		}
		if !onCPU || len(s.Locals) > 0 {
			narrowed = append(narrowed, s)
			continue
		}
		for _, v := range s.SelectedVariants() {
			one := s
			one.Variants, one.Locals = []string{v.Name}, v.DefaultLocals()[:1]
			if sweeps, err := one.Over(s.Workload); err == nil { // else the variant lacks a parameter that was asked for
				narrowed = append(narrowed, sweeps...)
			}
		}
	}
	return narrowed
}

// suiteBudget shares the suite's time for sampling between its cases.
func suiteBudget(cases int) time.Duration {
	const total = 15 * time.Second
	return min((total/time.Duration(max(cases, 1))).Truncate(time.Millisecond)+time.Millisecond, bench.DefaultBudget)
}
