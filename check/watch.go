package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/internal/stage/record"
	"github.com/twinbench/twinbench/results"
)

const (
	checkerTimeout = time.Minute
	hangTimeout    = 10 * time.Second // for a kernel that may never end
	keptLines      = 100_000          // of what a checker prints
)

// watcher runs cases under one checker, in one process at a time.
type watcher struct {
	checker
	settings bench.Settings

	ran       map[*entry]bool
	convicted []*entry
	finished  map[string]bool // kernels that are caught, or that the checker cannot run
	mentioned map[string]bool // reports that a kernel is allowed, by [reportKey]
}

func newWatcher(c checker, settings bench.Settings) *watcher {
	return &watcher{
		checker:  c,
		settings: bench.Settings{Untimed: true, Checker: true, Timeout: checkerTimeout, Memory: settings.Memory},

		ran:       map[*entry]bool{},
		finished:  map[string]bool{},
		mentioned: map[string]bool{},
	}
}

func reportKey(e *entry, a backend.Access) string { return fmt.Sprint(e.kernel(), a.Hazard, a.Places) }

// watchAll runs each failing case alone, and then those that passed, of the kernels that are not yet caught.
func (w *watcher) watchAll(ctx context.Context, chosen choice) error {
	var err error
	for _, e := range chosen.failing {
		err = cmp.Or(err, w.examine(ctx, []*entry{e}))
	}
	if !w.Alone {
		return cmp.Or(err, w.bisect(ctx, chosen.passing))
	}
	for _, e := range chosen.passing {
		err = cmp.Or(err, w.bisect(ctx, []*entry{e}))
	}
	return err
}

// bisect examines cases, less those of the kernels that are finished.
func (w *watcher) bisect(ctx context.Context, cases []*entry) error {
	cases = slices.DeleteFunc(slices.Clone(cases), func(e *entry) bool { return w.finished[e.kernel()] })
	if len(cases) == 0 || ctx.Err() != nil {
		return nil
	}
	return w.examine(ctx, cases)
}

// examine runs cases together, which is all that sound ones need. Reports do not say
// which case they are about, so if there are any it halves the cases until they do.
func (w *watcher) examine(ctx context.Context, cases []*entry) error {
	accesses, outcomes, err := w.watch(ctx, cases)
	if err != nil {
		return err
	}
	launched, rest := cases[:len(outcomes)], cases[len(outcomes):]
	last := len(launched) - 1
	switch {
	case len(accesses) > 0 && last == 0:
		w.blame(launched[0], accesses, outcomes[0].Addresses)
	case len(accesses) > 0:
		half := len(launched) / 2
		err = cmp.Or(w.bisect(ctx, launched[:half]), w.bisect(ctx, launched[half:]))
	case cutShort(outcomes[last]):
		e := launched[last]
		w.finished[e.kernel()] = true
		delete(w.ran, e)
		err = fmt.Errorf("%s: %s", e.Row.Case(), outcomes[last].Row.Message)
	}
	return cmp.Or(err, w.bisect(ctx, rest))
}

// cutShort reports whether a case did not run to its end. Only the compiler can call one wrong under a checker.
func cutShort(o bench.Outcome) bool {
	return o.Row.Status != results.OK && o.Row.Status != results.Wrong
}

// blame adds a checker's reports to an entry: as a cause where the mistake is known, else as a new mistake.
func (w *watcher) blame(e *entry, accesses []backend.Access, addresses map[string]uint64) {
	job := e.job()
	var mistakes []diagnose.Mistake
	for _, m := range diagnose.Accesses(w.Checker, accesses, job, addresses) {
		if diagnose.IsAllowed(job, m) {
			record.AddDoubt(&e.Row, diagnose.Allowed(m))
		} else {
			mistakes = append(mistakes, m)
		}
	}
	if mistakes == nil {
		for _, a := range accesses {
			w.mentioned[reportKey(e, a)] = true
		}
		return
	}
	w.finished[e.kernel()] = true
	w.convicted = append(w.convicted, e)
	e.overrule(mistakes)
	for _, m := range mistakes {
		if e.shows(m) {
			e.AddCause(m.Cause)
		} else {
			e.Fail(bench.Mistake(m))
		}
	}
	if slices.Contains(e.Row.Findings, results.DivergentBarrier) && !e.shows(diagnose.BarrierRace) {
		e.Fail(bench.Mistake(diagnose.BarrierRace))
	}
}

// watch runs cases in one worker under the checker, and returns its new reports.
func (w *watcher) watch(ctx context.Context, cases []*entry) ([]backend.Access, []bench.Outcome, error) {
	var lines []string
	keep := func(line string) {
		if len(lines) < keptLines {
			lines = append(lines, line)
		}
	}
	session := &bench.Session{Worker: &bench.Worker{Wrapper: w.Wrapper, Env: w.Env, Output: keep}}
	outcomes, err := w.launch(ctx, session, cases)
	session.Close() // which waits for the last line
	accesses := w.Parse(lines)
	if len(accesses) == 0 {
		return nil, outcomes, err
	}
	files := diagnose.Files{}
	for _, e := range cases {
		maps.Copy(files, diagnose.ReadFiles(e.job()))
	}
	accesses = slices.DeleteFunc(diagnose.InOwnCode(accesses, files), func(a backend.Access) bool {
		return !slices.ContainsFunc(cases, func(e *entry) bool { return !w.mentioned[reportKey(e, a)] })
	})
	return accesses, outcomes, err
}

// launch launches each case once, up to the first that is cut short.
func (w *watcher) launch(ctx context.Context, session *bench.Session, cases []*entry) ([]bench.Outcome, error) {
	inventory, err := session.Inventory(ctx, w.api)
	if err != nil {
		return nil, err
	}
	if len(inventory.Devices) == 0 {
		return nil, errors.New(inventory.Absent[w.api])
	}
	var outcomes []bench.Outcome
	for _, e := range cases {
		trial, settings := e.Trial, w.settings
		if w.OwnDevice {
			trial.Device = inventory.Devices[0]
		}
		if e.Row.Status == results.Timeout {
			settings.Timeout = hangTimeout
		}
		one, err := session.Measure(ctx, settings, trial)
		if err != nil {
			return nil, err
		}
		w.ran[e] = true
		outcomes = append(outcomes, one[0])
		if cutShort(one[0]) {
			break
		}
	}
	return outcomes, nil
}
