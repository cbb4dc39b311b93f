package bench

import (
	"context"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/workload"
)

// Trial is one case on one device.
type Trial struct {
	Workload *workload.Workload
	Case     workload.Case
	Device   backend.Info

	// DropAboveUS, if not 0, is a time in microseconds.
	// Sampling ends after one round if every sample of every trial is above its own.
	DropAboveUS float64

	// Geometry replaces the launches of some of the job's steps, by their indices, to try out a correction.
	Geometry map[int]backend.Geometry

	// Awkward means that nobody asked for this size, at which a partial output may rightly be left unwritten.
	Awkward bool
}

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

// Plan lists the cases of sweeps on a group of devices. Each element is the
// trials to measure together. Cases that share their data are neighbours.
func Plan(devices []backend.Info, sweeps ...Sweep) ([][]Trial, error) {
	return PlanContext(context.Background(), nil, devices, sweeps...)
}

// PlanContext is [Plan] for sweeps that may be long. It ends when ctx does. After each case that it has
// considered it tells progress, unless that is nil, how many those are and how many there are in all.
func PlanContext(
	ctx context.Context, progress func(done, total int), devices []backend.Info, sweeps ...Sweep,
) ([][]Trial, error) {
	if progress == nil {
		progress = func(int, int) {}
	}
	var cases [][]Trial
	err := plan.Each(ctx, devices, planSweeps(sweeps), progress, func(planned []plan.Trial) {
		trials := make([]Trial, len(planned))
		for i, t := range planned {
			trials[i] = Trial(t)
		}
		cases = append(cases, trials)
	})
	if err != nil {
		return nil, err
	}
	return cases, nil
}

// OfContext is [Shard.Of] for a plan that may be long. It ends, and tells progress, as [PlanContext] does.
func (s Shard) OfContext(ctx context.Context, progress func(done, total int), cases [][]Trial) ([][]Trial, error) {
	if s.Count <= 1 {
		return cases, nil
	}
	costs := make([]float64, len(cases))
	for i, trials := range cases {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		costs[i] = plan.Trial(trials[0]).Cost()
		if progress != nil {
			progress(i+1, len(cases))
		}
	}
	var share [][]Trial
	for i, shard := range plan.Deal(costs, s.Count) {
		if shard == s.Index {
			share = append(share, cases[i])
		}
	}
	return share, nil
}

// CheckCount refuses sweeps of more than [workload.MaxCases] cases. It needs no device.
func CheckCount(sweeps ...Sweep) error { return plan.CheckCount(planSweeps(sweeps)) }

func planSweeps(sweeps []Sweep) []plan.Sweep {
	converted := make([]plan.Sweep, len(sweeps))
	for i, s := range sweeps {
		converted[i] = plan.Sweep(s)
	}
	return converted
}

// Validate checks what can be checked without a device.
func (s Sweep) Validate() error { return plan.Sweep(s).Validate() }

// Over returns the sweep applied to each of some workloads, checked. A variant or
// a parameter need only be known to one of them: a workload that lacks the
// parameter runs without it, and one that has none of the variants is left out.
func (s Sweep) Over(workloads ...*workload.Workload) ([]Sweep, error) {
	applied, err := plan.Sweep(s).Over(workloads)
	var sweeps []Sweep
	for _, one := range applied {
		sweeps = append(sweeps, Sweep(one))
	}
	return sweeps, err
}

// SelectedVariants returns the variants that the sweep covers.
func (s Sweep) SelectedVariants() []workload.Variant { return plan.Sweep(s).SelectedVariants() }

// VariantsAt returns the selected variants that run at one of the sweep's
// sizes: all of them if it names its sizes, else those that have it by default.
func (s Sweep) VariantsAt(size backend.Dims) []workload.Variant {
	return plan.Sweep(s).VariantsAt(size)
}

// SizesFor returns the sweep's sizes or, if it names none, the defaults of the device with the least memory.
func (s Sweep) SizesFor(devices []backend.Info) []backend.Dims {
	return plan.Sweep(s).SizesFor(devices)
}

// Values returns the values that the sweep gives a parameter.
func (s Sweep) Values(p workload.Param) []string { return plan.Sweep(s).Values(p) }

// Cross returns every combination of the values that the sweep gives some parameters.
func (s Sweep) Cross(params []workload.Param) []workload.Params { return plan.Sweep(s).Cross(params) }

func devicesOf(trials []Trial) []backend.Info {
	devices := make([]backend.Info, len(trials))
	for i, t := range trials {
		devices[i] = t.Device
	}
	return devices
}
