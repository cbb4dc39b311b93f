package check

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/results"
)

// checker is a tool that watches every memory access of one API's kernels.
type checker struct {
	name    string
	api     backend.API
	finds   string
	install string
	worker  *bench.Worker // nil if it is not installed
	parse   func(lines []string) []access
}

// A checker is slow, so it gets few cases, and small ones.
const (
	casesPerVariant = 3
	smallBytes      = 1 << 20
	smallItems      = 1 << 18
	smallFlops      = 5e6
	checkerTimeout  = time.Minute
)

// Installed returns the paths of compute-sanitizer and of Oclgrind's library. One that is absent is "".
func Installed() (sanitizer, oclgrind string) {
	// Oclgrind's own launcher crashes a program that loads OpenCL at run time, so only the library beside it is used.
	if launcher, err := exec.LookPath("oclgrind"); err == nil {
		launcher, _ = filepath.EvalSymlinks(launcher)
		for _, folder := range []string{"lib*", "lib*/*", "lib/*/oclgrind"} {
			if found, _ := filepath.Glob(filepath.Join(filepath.Dir(launcher), "..", folder, "liboclgrind-rt-icd.*")); found != nil {
				oclgrind = found[0]
			}
		}
	}
	return nvrtc.Tool("compute-sanitizer"), oclgrind
}

func checkers(wanted bool) []checker {
	const toolkit = "it comes with the CUDA toolkit"
	all := []checker{
		{name: "compute-sanitizer's memcheck", api: backend.CUDA, finds: "stray accesses that change no result", install: toolkit, parse: parseSanitizer},
		{name: "compute-sanitizer's racecheck", api: backend.CUDA, finds: "races in shared memory", install: toolkit, parse: parseSanitizer},
		{name: "Oclgrind", api: backend.OpenCL, finds: "races, or stray accesses that change no result", install: "`sudo apt-get install oclgrind`", parse: parseOclgrind},
	}
	sanitizer, oclgrind := Installed()
	if sanitizer != "" && wanted {
		all[0].worker = &bench.Worker{Wrapper: []string{sanitizer, "--tool=memcheck", "--padding=4096", "--report-api-errors=no", "--show-backtrace=no"}}
		all[1].worker = &bench.Worker{Wrapper: []string{sanitizer, "--tool=racecheck", "--show-backtrace=no"}}
	}
	if oclgrind != "" && wanted {
		all[2].worker = &bench.Worker{Env: []string{cl.EnvVar + "=" + oclgrind, "OCLGRIND_DATA_RACES=1", "OCLGRIND_LOCAL_MEM_SIZE=1048576", "OCLGRIND_MAX_ERRORS=2000"}}
	}
	return all
}

// runCheckers adds to the entries what each checker finds, and returns notes on what was and was not looked for.
func runCheckers(ctx context.Context, bySize []*entry, options Options) (notes []string) {
	for _, c := range checkers(!options.NoCheckers) {
		cases, tooLarge := c.choose(bySize)
		missed := fmt.Sprintf("not looked for in %s: %s", map[backend.API]string{backend.CUDA: "CUDA", backend.OpenCL: "OpenCL"}[c.api], c.finds)
		switch {
		case cases == nil && tooLarge == nil:
		case c.worker == nil && options.NoCheckers:
			notes = append(notes, missed)
		case c.worker == nil:
			notes = append(notes, fmt.Sprintf("%s (%s is not installed; %s)", missed, c.name, c.install))
		default:
			if tooLarge != nil {
				notes = append(notes, fmt.Sprintf("%s (%s has no case small enough for %s; add a small --size)", missed, strings.Join(tooLarge, ", "), c.name))
			}
			if err := c.hunt(ctx, cases, map[string]bool{}); err != nil {
				notes = append(notes, fmt.Sprintf("%s (%s could not run every case: %v)", missed, c.name, err))
			} else if cases != nil {
				notes = append(notes, fmt.Sprintf("%s was run on %s", c.name, units.Count(len(cases), "small case")))
			}
		}
	}
	return notes
}

// choose picks each variant's smallest failing case, or else its smallest, its largest small one and one between.
// It also names the variants that have no small case.
func (c checker) choose(bySize []*entry) (cases []*entry, tooLarge []string) {
	var order []string
	small, device := map[string][]*entry{}, ""
	for _, e := range bySize {
		if e.Device.API != c.api || device != "" && e.Device.ID != device || !slices.Contains([]results.Status{results.OK, results.Wrong, results.Fault}, e.Row.Status) {
			continue
		}
		name := e.Row.Workload + " " + e.Row.Variant
		if device = e.Device.ID; !slices.Contains(order, name) {
			order = append(order, name)
		}
		if e.small() {
			small[name] = append(small[name], e)
		}
	}
	for _, name := range order {
		all := small[name]
		if i := slices.IndexFunc(all, func(e *entry) bool { return e.Row.Status.Failed() }); i >= 0 {
			cases = append(cases, all[i])
		} else if all == nil {
			tooLarge = append(tooLarge, name)
		} else {
			for k := range casesPerVariant {
				cases = append(cases, all[k*(len(all)-1)/(casesPerVariant-1)])
			}
		}
	}
	return slices.Compact(cases), tooLarge
}

func (e *entry) small() bool {
	device := e.Device
	device.ComputeUnits = 1 // as Oclgrind has; a launch that grows with them costs a real card nothing more
	job, err := e.Workload.Describe(e.Case, device)
	if err != nil {
		return false
	}
	var bytes, items float64
	for _, b := range job.Buffers {
		bytes += float64(b.Bytes())
	}
	for _, step := range job.Steps {
		items += float64(step.Geometry.Launched().Product())
	}
	return bytes <= smallBytes && items <= smallItems && job.Flops <= smallFlops
}

// hunt runs cases together, which is all that sound ones need. Reports do not
// say which case they are about, so if there are any it halves the cases until they do.
func (c checker) hunt(ctx context.Context, cases []*entry, caught map[string]bool) error {
	if cases = slices.DeleteFunc(slices.Clone(cases), func(e *entry) bool { return caught[e.variant()] }); len(cases) == 0 {
		return nil
	}
	if i := slices.IndexFunc(cases, func(e *entry) bool { return e.Row.Status.Failed() }); i >= 0 && len(cases) > 1 {
		return errors.Join(c.hunt(ctx, cases[i:i+1], caught), c.hunt(ctx, slices.Delete(cases, i, i+1), caught))
	}
	accesses, outcomes, err := c.watch(ctx, cases)
	switch half := len(cases) / 2; {
	case accesses == nil:
		return err
	case half > 0:
		return errors.Join(c.hunt(ctx, cases[:half], caught), c.hunt(ctx, cases[half:], caught))
	}
	e := cases[0]
	caught[e.variant()] = true
	job, err := e.Workload.Describe(e.Case, e.Device)
	if err == nil && len(outcomes) == 1 {
		for _, m := range mistakes(c.name, accesses, job, outcomes[0].Addresses) {
			if slices.ContainsFunc(e.Mistakes, func(known bench.Mistake) bool { return known.Finding == m.Finding && known.Buffer == m.Buffer }) {
				e.AddCause(m.Cause)
			} else {
				e.Fail(m)
			}
		}
	}
	return err
}

// watch runs cases in one worker under the checker. Its error says why a case that passed alone did not run there.
func (c checker) watch(ctx context.Context, cases []*entry) (accesses []access, outcomes []bench.Outcome, err error) {
	var lines []string
	worker := *c.worker
	worker.Output = func(line string) {
		if len(lines) < 100_000 {
			lines = append(lines, line)
		}
	}
	session := &bench.Session{Worker: &worker}
	inventory, err := session.Inventory(ctx, c.api)
	if err == nil && len(inventory.Devices) == 0 {
		err = errors.New(inventory.Absent[c.api])
	}
	var refusal error
	for _, e := range cases {
		if err != nil {
			break
		}
		trial := e.Trial
		if c.api == backend.OpenCL {
			trial.Device = inventory.Devices[0]
		}
		var one []bench.Outcome
		if one, err = session.Measure(ctx, bench.Settings{Untimed: true, Checker: true, Timeout: checkerTimeout}, trial); err != nil {
			break
		}
		if outcomes = append(outcomes, one[0]); one[0].Row.Status != results.OK && !e.Row.Status.Failed() && refusal == nil {
			refusal = fmt.Errorf("%s: %s", e.Row.Case(), one[0].Row.Message)
		}
	}
	session.Close() // which waits for the last line
	if err == nil {
		err = refusal
	}
	return c.parse(lines), outcomes, err
}
