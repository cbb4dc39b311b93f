package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/survey"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// A Session holds devices, compiled kernels and buffers from one measurement
// to the next. The zero value runs in this process. It is not safe for concurrent use.
type Session struct {
	// Worker, if set, runs the kernels in another process, which is replaced
	// after any fault, timeout or damaged guard.
	Worker *Worker

	// Notify, if set, receives compilers' messages and other warnings, each once.
	Notify func(text string)

	runner  runner
	used    bool // the runner has run kernels
	told    map[string]bool
	anchors anchors
}

// A runner answers requests: an engine in this process, or a worker that has one.
type runner interface {
	ask(ctx context.Context, r request, notify func(string)) (reply, error)
	stop()
}

// request asks for an inventory or, if it has trials, for their measurement.
type request struct {
	APIs     []backend.API
	Trials   []order
	Settings Settings
	Anchors  anchors

	CompileOnly bool
	Survey      bool
	NVRTC       *nvrtc.Task
}

// order is a trial as it travels to a worker.
type order struct {
	Origin      string
	Case        workload.Case
	Device      backend.Info
	Row         results.Row
	DropAboveUS float64
	workload    *workload.Workload
}

func (t Trial) order(row results.Row) order {
	return order{cmp.Or(t.Workload.Origin, t.Workload.Name), t.Case, t.Device, row, t.DropAboveUS, t.Workload}
}

type reply struct {
	Inventory Inventory
	Outcomes  []Outcome
	Anchors   anchors
	Libraries []survey.Library
	NVRTC     *nvrtc.Result

	// Spoilt means that one trial, the only one with a status, left the process unfit to go on.
	Spoilt bool
}

// Close releases the session's devices, or ends its worker. The session can be used again.
func (s *Session) Close() {
	if s.runner != nil {
		s.runner.stop()
	}
	s.runner, s.used = nil, false
}

func (s *Session) ask(ctx context.Context, r request) (answer reply, err error) {
	if err := ctx.Err(); err != nil {
		return reply{}, err
	}
	if s.runner == nil && s.Worker == nil {
		s.runner = newEngine()
	} else if s.runner == nil {
		if s.runner, err = s.Worker.start(); err != nil {
			s.runner = nil
			return reply{}, err
		}
	}
	return s.runner.ask(ctx, r, s.notify)
}

func (s *Session) notify(text string) {
	if s.Notify == nil || s.told[text] {
		return
	}
	if s.told == nil {
		s.told = map[string]bool{}
	}
	s.told[text] = true
	s.Notify(text)
}

// Inventory lists the devices of the given APIs, or of all.
func (s *Session) Inventory(ctx context.Context, apis ...backend.API) (Inventory, error) {
	answer, err := s.ask(ctx, request{APIs: apis})
	return answer.Inventory, err
}

// Library is something that twinbench loads, and whether and where it was found.
type Library = survey.Library

// Libraries says which drivers and compilers the session finds, and where it looks.
func (s *Session) Libraries(ctx context.Context) ([]Library, error) {
	answer, err := s.ask(ctx, request{Survey: true})
	return answer.Libraries, err
}

// Select returns the groups of devices that a choice selects; see [Inventory.Select].
func (s *Session) Select(ctx context.Context, choice Choice) ([][]backend.Info, error) {
	if err := choice.Validate(); err != nil {
		return nil, err
	}
	inventory, err := s.Inventory(ctx, choice.APIs...)
	if err != nil {
		return nil, err
	}
	groups, err := inventory.Select(choice)
	for _, d := range inventory.Devices {
		if err == nil && d.Problem != "" {
			s.notify(fmt.Sprintf("%s is left out: %s", d.ID, d.Problem))
		}
	}
	return groups, err
}

// Measure verifies and times trials in alternating rounds, and compares each
// with the first that runs. It returns one outcome for each. A failed kernel is
// an outcome; an error is a mistake in the description, or an interruption.
func (s *Session) Measure(ctx context.Context, settings Settings, trials ...Trial) ([]Outcome, error) {
	if len(trials) == 0 {
		return nil, nil
	}
	settings = settings.withDefaults(devicesOf(trials))
	outcomes := make([]Outcome, len(trials))
	var pending []int
	for i, row := range Rows(settings, trials...) {
		outcomes[i].Row, pending = row, append(pending, i)
	}
	try := func(which ...int) (reply, error) {
		r := request{Settings: settings, Anchors: s.anchors}
		for _, i := range which {
			r.Trials = append(r.Trials, trials[i].order(outcomes[i].Row))
		}
		return s.attempt(ctx, r)
	}
	cleared := map[int]bool{} // trials that crashed in company but not alone
	for len(pending) > 0 {
		alone := !s.used && len(pending) == 1
		answer, err := try(pending...)
		if err != nil {
			return nil, err
		}
		if !answer.Spoilt {
			for k, i := range pending {
				outcomes[i] = answer.Outcomes[k]
			}
			break
		}
		k := slices.IndexFunc(answer.Outcomes, func(o Outcome) bool { return o.Row.Status != "" })
		suspect, outcome := pending[k], answer.Outcomes[k]
		// An earlier case, or the other device, may have done the damage. The suspect is blamed only if it fails alone.
		// On a CPU device, damage can also make the process hang.
		crashed := outcome.Row.Status == results.Fault || outcome.Row.Status == results.Timeout && trials[suspect].Device.Kind == backend.CPU
		if crashed && !alone && s.Worker != nil && !settings.Checker {
			if cleared[suspect] {
				return s.measureApart(ctx, settings, trials)
			}
			if answer, err = try(suspect); err != nil {
				return nil, err
			}
			if outcome = answer.Outcomes[0]; !answer.Spoilt {
				cleared[suspect] = true
				if len(pending) > 1 {
					continue
				}
			}
		}
		outcomes[suspect], pending = outcome, slices.Delete(pending, k, k+1)
	}
	for i := range outcomes {
		outcomes[i].Row.Time = time.Now()
	}
	addCauses(trials, outcomes)
	return outcomes, nil
}

// CompileAhead is for calling before each case of a plan, with its index. Before
// some it compiles the kernels of those to come on all cores, if [Settings.KernelCache]
// is set or nothing is timed; else compile_ms would include waiting for a core.
// It returns when that is done, so it disturbs no timing, and leaves errors for [Session.Measure] to meet.
func (s *Session) CompileAhead(ctx context.Context, settings Settings, plan [][]Trial, next int) {
	if next%compileBatch != 0 || next+1 >= len(plan) || settings.KernelCache == "" && !settings.Untimed {
		return
	}
	r := request{Settings: settings, CompileOnly: true}
	trials := slices.Concat(plan[next:min(next+compileBatch, len(plan))]...)
	for i, row := range Rows(settings, trials...) {
		r.Trials = append(r.Trials, trials[i].order(row))
	}
	if _, err := s.ask(ctx, r); err != nil {
		s.Close()
	}
}

// measureApart gives each trial a worker of its own, for trials that crash only in each other's company.
func (s *Session) measureApart(ctx context.Context, settings Settings, trials []Trial) ([]Outcome, error) {
	var outcomes []Outcome
	for _, t := range trials {
		s.Close()
		one, err := s.Measure(ctx, settings, t)
		if err != nil {
			return nil, err
		}
		one[0].Row.Note("measured alone, because the process crashed when the devices shared it")
		outcomes = append(outcomes, one...)
	}
	return outcomes, nil
}

// attempt makes one request, turns a worker's end into the outcome of the trial
// that it had announced, and retires a worker that is unfit to go on.
func (s *Session) attempt(ctx context.Context, r request) (reply, error) {
	answer, err := s.ask(ctx, r)
	if s.used = true; answer.Outcomes != nil {
		s.anchors = answer.Anchors
	}
	if end, ok := errors.AsType[*workerEnd](err); ok && end.step.Doing != "" {
		answer, err = reply{Outcomes: make([]Outcome, len(r.Trials)), Spoilt: true}, nil
		row := r.Trials[end.step.Trial].Row
		row.Status = end.status()
		if row.Note(end.Error()); end.step.Role != "" {
			row.Message = end.step.Role + ", failed: " + row.Message
		}
		answer.Outcomes[end.step.Trial].Row = row
	}
	if answer.Spoilt || err != nil {
		s.Close()
	}
	return answer, err
}
