// Package inspect runs a whole CUDA program on the simulator, and names the mistakes of its kernels and of its host.
package inspect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/twinbench/twinbench/internal/program/build"
	"github.com/twinbench/twinbench/internal/program/cudart"
	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/sim/wording"
)

// DefaultTimeout is the usual [Options.Timeout].
const DefaultTimeout = time.Minute

// Options says how to run a program.
type Options struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	Timeout      time.Duration // for the host's code
	Instructions int64         // for all launches together; one may take half

	Progress func(news string) // may be nil
}

// inspector follows one run.
type inspector struct {
	ctx    context.Context
	source *source
	report Report
	clock  *clock

	limit, spent int64 // instructions
	skipped      int   // launches in a row

	partial bool // some launch did not run whole, so the device's memory is not what a card's would be
	misled  bool // the host has seen such memory

	outOfMemory bool // an allocation was refused that a card may grant
	faulted     bool // a launch left the device unusable

	sites      map[siteKey]*site
	order      []*site           // as they came
	calls      map[string]*Entry // by subject
	histories  map[*sim.Allocation]*history
	refusals   []refusal
	shortfalls []*shortfall
	gaps       []*gap
	early      []*earlyCopy
	overwrite  *cudart.Call // a copy over a kernel's results, which no launch and no copy back has followed
}

// stop ends a program early. It is a clause that says why.
type stop string

func (s stop) Error() string { return string(s) }

// Run runs a program that was built for the simulator. The error is for one that could not be started, or an interrupt.
func Run(ctx context.Context, program *build.Program, options Options) (*Report, error) {
	running, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	i := &inspector{
		ctx: running, source: newSource(program), limit: options.Instructions,
		sites: map[siteKey]*site{}, calls: map[string]*Entry{}, histories: map[*sim.Allocation]*history{},
		clock: startClock(running, cancel, options),
	}
	i.report = Report{Notes: program.Notes, blank: blankRow(program.Request.Sources[0], simulator(program))}
	outcome, err := cudart.Run(running, program.Path, options.Args, cudart.Options{
		Stdin: options.Stdin, Stdout: options.Stdout, Stderr: options.Stderr, Toolkit: program.Toolkit.Include,
		Launcher: i.launch, Observe: i.observe,
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if running.Err() != nil {
		err = context.Cause(running)
	}
	if err := i.noteEnding(outcome, err); err != nil {
		return nil, err
	}
	i.conclude(outcome)
	return &i.report, nil
}

func (i *inspector) observe(c *cudart.Call) error {
	switch {
	case c.Origin != nil:
		i.notePassedOn(c)
	case c.Allocated != nil:
		i.noteAllocation(c)
	case c.Copy != nil:
		i.noteCopy(c)
	case c.Error != cudart.Success:
		i.noteFailure(c)
	}
	return nil
}

// noteEnding says how a program ended, unless that was well. It returns any error that is not about the program.
func (i *inspector) noteEnding(outcome cudart.Outcome, err error) error {
	why, stopped := errors.AsType[stop](err)
	uncovered, isUncovered := errors.AsType[*cudart.UncoveredError](err)
	hang, hangs := errors.AsType[*cudart.HangError](err)
	switch {
	case stopped:
		i.report.Stopped = string(why)
	case isUncovered:
		i.report.Stopped = i.spellUncovered(uncovered)
	case hangs:
		i.report.Stopped = hang.Error()
	case err != nil:
		return err
	case outcome.Signal != "":
		i.noteCrash(outcome)
	}
	return nil
}

func (i *inspector) spellUncovered(e *cudart.UncoveredError) string {
	if unsupported, ok := errors.AsType[*sim.UnsupportedError](e); ok {
		at := wording.Place(i.source.ownPlace(unsupported.At))
		what := unsupported.What
		if strings.Contains(what, "cudaCDP") {
			what = "a launch or another call of the runtime from a kernel (dynamic parallelism)"
		}
		return fmt.Sprintf("the simulator cannot run %s, at %s", what, at)
	}
	return strings.TrimSuffix(e.Error()+","+i.source.at(e.Stack), ",")
}

// conclude judges what could not be judged before the program's end.
func (i *inspector) conclude(outcome cudart.Outcome) {
	failed := outcome.Status != 0 && !outcome.Stopped
	i.judgeEarlyCopies(failed)
	i.judgeRefusals(failed)
	i.judgeShortfalls()
	i.addWarnings(i.report.Failed() && (i.faulted || outcome.Stopped || outcome.Status != 0))
	i.judgeGaps(failed)
	i.noteOverwrite()
	for _, s := range i.order {
		i.addNotes(s)
	}
	if failed && outcome.Signal == "" {
		i.noteStatus(outcome.Status)
	}
	if len(outcome.Unprinted) > 0 {
		i.report.note("what the last kernels print is lost, as on a card: " +
			"the program ends without cudaDeviceSynchronize")
	}
}
