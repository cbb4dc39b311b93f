package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/survey"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// engine measures trials on devices that it holds open. It lives in the worker, if there is one.
type engine struct {
	announce   func(step)
	stations   map[string]*station   // by device id
	references map[string]*reference // by buffer key
	compilers  *compilers            // nil outside a worker, where this program may be unable to serve as one

	// These belong to the request being served.
	ctx      context.Context
	settings Settings
	anchors  anchors
	notify   func(string)
}

func newEngine() *engine {
	return &engine{announce: func(step) {}, stations: map[string]*station{}, references: map[string]*reference{}}
}

// run is a trial under way.
type run struct {
	Outcome
	order
	engine  *engine
	index   int // in the request
	station *station
	job     *workload.Job
	kernels []backend.Kernel // for each step; nil for a transfer
	symbols []symbol

	role       string // what it is to the trial, if it is not the trial itself
	referenced bool   // the workload's reference variant gives its right answer

	buffers  []*held
	outputs  []*output
	commands []backend.Command
	staging  *staging
	launched time.Duration // the length of the last verified launch
	timing   results.Timing
	floors   []float64 // the empty kernel's times beside its rounds
	pace     pace
	seen     sightings
}

// row returns the row being filled in.
func (r *run) row() *results.Row { return &r.Outcome.Row }

// live reports whether nothing has gone wrong yet.
func (r *run) live() bool { return r.row().Status == "" }

func (r *run) end(status results.Status, why string) {
	r.row().Status = status
	r.row().Note(why)
}

func (r *run) doing(what string, limit time.Duration) {
	r.engine.announce(step{Trial: r.index, Role: r.role, Doing: what, Limit: limit})
}

// spoilt is the error of a run that has left the process unfit to go on.
type spoilt struct{ *run }

func (s spoilt) Error() string { return s.row().Message }

// settle makes an error the run's status, if it is the kernel's or the device's. It returns what must stop the request.
func (r *run) settle(err error) error {
	_, fromDriver := errors.AsType[*backend.Error](err)
	build, isBuild := errors.AsType[*backend.BuildError](err)
	switch {
	case isBuild:
		r.engine.notify(fmt.Sprintf("%s does not compile on %s:\n%s", r.workload.Name, r.Device.ID, build.Log))
		r.end(results.BuildError, build.Error())
	case errors.Is(err, workload.ErrUnsupported), errors.Is(err, backend.ErrCannotLaunch), errors.Is(err, backend.ErrOutOfMemory):
		r.end(results.Skipped, err.Error())
	case fromDriver:
		r.end(results.Fault, err.Error())
		return spoilt{r}
	default:
		return err
	}
	return nil
}

// each applies a stage to the runs that are still live.
func each(runs []*run, stage func(*run) error) error {
	for _, r := range runs {
		if r.live() {
			if err := r.settle(stage(r)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *engine) ask(ctx context.Context, r request, notify func(string)) (reply, error) {
	if r.Survey {
		return reply{Libraries: survey.Take()}, nil
	} else if r.NVRTC != nil {
		return reply{NVRTC: r.NVRTC.Do()}, nil
	} else if len(r.Trials) == 0 {
		return reply{Inventory: takeInventory(r.APIs)}, nil
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	e.ctx, e.settings, e.notify, e.anchors = ctx, r.Settings, notify, anchors{}
	maps.Copy(e.anchors, r.Anchors)
	runs := make([]*run, len(r.Trials))
	for i, o := range r.Trials {
		runs[i] = &run{Outcome: Outcome{Row: o.Row}, order: o, engine: e, index: i}
	}
	if r.CompileOnly {
		return reply{}, e.compileAhead(runs)
	}
	answer := reply{Outcomes: make([]Outcome, len(runs)), Anchors: e.anchors}
	err := e.measure(runs)
	if culprit, ok := errors.AsType[spoilt](err); ok {
		answer.Spoilt, answer.Outcomes[culprit.index] = true, culprit.Outcome
		return answer, nil
	}
	for i, run := range runs {
		if run.live() {
			run.row().Status = results.OK
		}
		answer.Outcomes[i] = run.Outcome
	}
	return answer, err
}

func (e *engine) measure(runs []*run) (err error) {
	if err := each(runs, (*run).prepare); err != nil {
		return err
	}
	var devices []backend.Info
	for _, r := range runs {
		devices = append(devices, r.Device)
	}
	failed := func(r *run) bool { return !r.live() }
	if runs = slices.DeleteFunc(slices.Clone(runs), failed); len(runs) == 0 {
		return nil
	}
	e.keepReferences(runs)
	if err := each(runs, func(r *run) error { return r.findStandards(devices) }); err != nil {
		return err
	}
	if runs = slices.DeleteFunc(runs, failed); len(runs) == 0 {
		return nil
	}
	defer func() {
		for _, r := range runs {
			r.staging.free()
		}
		if err == nil {
			e.anchor(runs)
		}
	}()
	if e.fitTogether(runs) {
		if loaded, err := e.loadTogether(runs); err != nil {
			return err
		} else if loaded {
			return e.measureTogether(runs)
		}
	}
	return e.measureSingly(runs)
}

// measureTogether is verify, time, verify for runs whose buffers are all loaded.
func (e *engine) measureTogether(runs []*run) error {
	p := parity{runs: runs}
	if err := each(runs, p.verify); err != nil {
		return err
	}
	if err := e.timeAndConfirm(runs); err != nil {
		return err
	}
	p.conclude()
	return nil
}

// measureSingly gives each run the card to itself. Times taken apart get no ratio.
func (e *engine) measureSingly(runs []*run) error {
	p := parity{runs: runs, apart: true}
	for i := range runs {
		one := runs[i : i+1]
		e.keepBuffers(nil)
		if err := errors.Join(each(one, (*run).load), each(one, p.verify)); err != nil {
			return err
		}
		if err := e.timeAndConfirm(one); err != nil {
			return err
		}
		if len(runs) > 1 && one[0].live() {
			one[0].row().Note("the devices' buffers fit only one set at a time, so there is no verdict")
		}
	}
	return nil
}

func (e *engine) timeAndConfirm(runs []*run) error {
	if e.settings.Checker {
		return nil // which has seen all that it can in one launch
	}
	if !e.settings.Untimed {
		if err := e.sample(runs); err != nil {
			return err
		}
	}
	for range 1 + e.settings.Rechecks {
		if err := each(runs, (*run).confirm); err != nil {
			return err
		}
	}
	for _, r := range runs {
		if r.live() && len(r.timing.Samples) > 0 {
			r.reportTiming()
			r.reportSightings()
		}
	}
	return nil
}

// prepare describes and compiles a run, and skips it if it cannot launch or fit. It allocates nothing.
func (r *run) prepare() (err error) {
	if r.job, err = r.describe(r.Case); err != nil {
		return err
	}
	if err := r.engine.checkFit(r); err != nil {
		return err
	}
	r.doing("opening the device", compileLimit)
	if r.station, err = r.engine.station(r.Device); err != nil {
		return err
	}
	if r.Case.Math == backend.Strict && !r.Device.StrictMath {
		r.row().Note("this device cannot round division and square root correctly")
	}
	r.warnOfWatchdog()
	return r.compile()
}

func (r *run) describe(c workload.Case) (*workload.Job, error) {
	job, err := r.workload.Describe(c, r.Device)
	if err != nil {
		return nil, err
	}
	if err := job.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", r.workload.Name, err)
	}
	for _, b := range job.Buffers {
		if !r.Device.Float64 && b.NeedsFloat64() {
			return nil, fmt.Errorf("%w: %s is float64, which this device lacks", workload.ErrUnsupported, b.Name)
		}
	}
	for _, s := range job.Steps {
		if s.Transfer == nil {
			if err := s.Geometry.Check(r.Device); err != nil {
				return nil, err
			}
		}
	}
	return job, nil
}

func (e *engine) stop() {
	e.keepBuffers(nil)
	for _, s := range e.stations {
		s.close()
	}
}
