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
	"github.com/twinbench/twinbench/results"
)

const (
	checkerTimeout = time.Minute
	keptLines      = 100_000 // of what a checker prints
)

// bisect runs cases together, which is all that sound ones need. Reports do not say which case they
// are about, so if there are any it halves the cases until they do. It leaves out the kernels that are caught.
func (c checker) bisect(ctx context.Context, cases []*entry, caught map[string]bool) error {
	cases = slices.DeleteFunc(slices.Clone(cases), func(e *entry) bool { return caught[e.kernel()] })
	if len(cases) == 0 {
		return nil
	}
	if i := slices.IndexFunc(cases, (*entry).failed); i >= 0 && len(cases) > 1 {
		alone := c.bisect(ctx, cases[i:i+1], caught)
		return errors.Join(alone, c.bisect(ctx, slices.Delete(cases, i, i+1), caught))
	}
	accesses, outcomes, err := c.watch(ctx, cases)
	if accesses == nil {
		return err
	}
	if half := len(cases) / 2; half > 0 {
		return errors.Join(c.bisect(ctx, cases[:half], caught), c.bisect(ctx, cases[half:], caught))
	}
	caught[cases[0].kernel()] = true
	if len(outcomes) == 0 {
		return err
	}
	return c.blame(cases[0], accesses, outcomes[0].Addresses)
}

// blame adds a checker's reports to an entry: as a cause where the mistake is known, else as a new mistake.
func (c checker) blame(e *entry, accesses []backend.Access, addresses map[string]uint64) error {
	job, err := e.Workload.Describe(e.Case, e.Device)
	if err != nil {
		return err
	}
	for _, m := range diagnose.Accesses(c.Name, accesses, job, addresses) {
		isSame := func(known bench.Mistake) bool { return known.Finding == m.Finding && known.Buffer == m.Buffer }
		if slices.ContainsFunc(e.Mistakes, isSame) {
			e.AddCause(m.Cause)
		} else {
			e.Fail(bench.Mistake(m))
		}
	}
	return nil
}

// watch runs cases in one worker under the checker, and returns its reports.
func (c checker) watch(ctx context.Context, cases []*entry) ([]backend.Access, []bench.Outcome, error) {
	var lines []string
	keep := func(line string) {
		if len(lines) < keptLines {
			lines = append(lines, line)
		}
	}
	session := &bench.Session{Worker: &bench.Worker{Wrapper: c.Wrapper, Env: c.Env, Output: keep}}
	outcomes, err := c.launch(ctx, session, cases)
	session.Close() // which waits for the last line
	return c.Parse(lines), outcomes, err
}

// launch launches each case once. Its error says why a case that passed alone did not run under the checker.
func (c checker) launch(ctx context.Context, session *bench.Session, cases []*entry) ([]bench.Outcome, error) {
	inventory, err := session.Inventory(ctx, c.api)
	if err != nil {
		return nil, err
	}
	if len(inventory.Devices) == 0 {
		return nil, errors.New(inventory.Absent[c.api])
	}
	var outcomes []bench.Outcome
	var refusal error
	for _, e := range cases {
		trial := e.Trial
		if c.OwnDevice {
			trial.Device = inventory.Devices[0]
		}
		one, err := session.Measure(ctx, bench.Settings{Untimed: true, Checker: true, Timeout: checkerTimeout}, trial)
		if err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, one[0])
		if one[0].Row.Status != results.OK && !e.failed() && refusal == nil {
			refusal = fmt.Errorf("%s: %s", e.Row.Case(), one[0].Row.Message)
		}
	}
	return outcomes, refusal
}
