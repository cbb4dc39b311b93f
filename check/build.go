package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/internal/stage/inventory"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// NoDevice is the device of a kernel that was compiled, and could not be run.
const NoDevice = "none"

// programsPerVariant bounds the compiling of a variant with many parameters.
const programsPerVariant = 16

// Build compiles the kernels that no device of this machine can run, where their compiler needs none.
// It takes the workloads that come from files, and the APIs that the choice does not rule out.
// Only a kernel with a mistake has a row.
func Build(ctx context.Context, session *bench.Session, choice bench.Choice, settings bench.Settings,
	sweeps []bench.Sweep) (*Result, error) {
	settings.Untimed = true
	h := &hunt{session: session, options: Options{Settings: settings}}
	for _, b := range backend.Registered() {
		api := b.API()
		_, offline := b.(backend.OfflineBackend)
		wanted := len(choice.APIs) == 0 || slices.Contains(choice.APIs, api)
		own := slices.DeleteFunc(slices.Clone(sweeps), func(s bench.Sweep) bool { return !hasOwnKernel(s, api) })
		if !offline || !wanted || len(own) == 0 {
			continue
		}
		present, err := session.Inventory(ctx, api)
		if err != nil {
			return nil, err
		}
		simulators, _ := inventory.Inventory(present).Simulated(inventory.Choice(choice)) // selecting will say why
		isUsable := func(d backend.Info) bool { return d.Problem == "" }
		if simulators != nil || slices.ContainsFunc(present.Devices, isUsable) {
			continue
		}
		for _, sweep := range own {
			h.buildSweep(ctx, sweep, api, inventory.Inventory(present).Why(api))
		}
	}
	h.bySize = h.entries
	return h.result(), ctx.Err()
}

func hasOwnKernel(sweep bench.Sweep, api backend.API) bool {
	has := func(v workload.Variant) bool { return v.Has(api) }
	return sweep.Workload.Origin != "" && slices.ContainsFunc(sweep.SelectedVariants(), has)
}

// builder compiles the distinct programs of one sweep for one API.
type builder struct {
	*hunt
	seen     map[string]bool
	counts   map[string]int // of programs, by variant
	compiler string
	leftOut  bool
}

func (h *hunt) buildSweep(ctx context.Context, sweep bench.Sweep, api backend.API, whyNotRun string) {
	b := &builder{hunt: h, seen: map[string]bool{}, counts: map[string]int{}}
	before := len(h.entries)
	err := b.buildAll(ctx, sweep, backend.Info{ID: NoDevice, API: api, ComputeUnits: 1})
	subject := fmt.Sprintf("the %s source of %s", api.Title(), sweep.Workload.Name)
	switch {
	case err != nil:
		h.note("%s was neither run (%s) nor compiled (%v)", subject, whyNotRun, err)
	case b.compiler == "" || len(h.entries) > before:
	case b.leftOut:
		h.note("%s was compiled by %s in the first %d forms of each variant, but not run: %s",
			subject, b.compiler, programsPerVariant, whyNotRun)
	default:
		h.note("%s was compiled by %s, but not run: %s", subject, b.compiler, whyNotRun)
	}
}

func (b *builder) buildAll(ctx context.Context, sweep bench.Sweep, device backend.Info) error {
	cases, err := bench.Plan([]backend.Info{device}, sweep)
	if err != nil {
		return err
	}
	for _, trials := range cases {
		t := trials[0]
		if b.counts[t.Case.Variant] >= programsPerVariant {
			b.leftOut = true
			continue
		}
		if err := b.build(ctx, t); err != nil && !errors.Is(err, workload.ErrUnsupported) {
			return err
		}
	}
	return nil
}

// build compiles those of a trial's programs that are new, and adds an entry if there is a mistake in them.
func (b *builder) build(ctx context.Context, t bench.Trial) error {
	job, err := t.Workload.Describe(t.Case, t.Device)
	if err != nil {
		return err
	}
	e := &entry{Trial: t}
	e.Row = bench.Rows(b.options.Settings, t)[0]
	e.Row.Status = results.OK
	e.Row.Time = time.Now()
	for _, source := range programsOf(job, t.Case) {
		key := fmt.Sprint(t.Case.Variant, source)
		if b.seen[key] || e.failed() {
			continue
		}
		b.seen[key] = true
		b.counts[t.Case.Variant]++
		report, err := b.session.CompileOffline(ctx, t.Device.API, source)
		b.compiler = report.Compiler
		e.Row.Compiler = report.Compiler
		if refusal, ok := errors.AsType[*backend.BuildError](err); ok {
			e.Row.Status = results.BuildError
			e.Row.Note(refusal.Error())
		} else if err != nil {
			return err
		}
		for _, w := range diagnose.Reachable(diagnose.Warnings(report.Log), job) {
			if w.Proof && !diagnose.IsAllowed(job, w.Mistake()) {
				e.Fail(bench.Mistake(w.Mistake()))
			}
		}
	}
	if e.failed() {
		b.entries = append(b.entries, e)
	}
	return nil
}

// programsOf returns a job's sources, each with the kernels that it launches.
func programsOf(job *workload.Job, c workload.Case) []backend.Source {
	var programs []backend.Source
	index := map[*backend.Source]int{}
	for _, step := range job.Steps {
		if step.Transfer != nil {
			continue
		}
		if _, found := index[step.Source]; !found {
			index[step.Source] = len(programs)
			source := *step.Source
			source.Kernels = nil
			source.Math = c.Math
			programs = append(programs, source)
		}
		if p := &programs[index[step.Source]]; !slices.Contains(p.Kernels, step.Kernel) {
			p.Kernels = append(p.Kernels, step.Kernel)
		}
	}
	return programs
}
