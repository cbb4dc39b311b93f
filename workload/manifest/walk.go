package manifest

import (
	"slices"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// A loop with until may have any bound, so a job's Steps hold only its first passes, as samples.
const (
	leastSamples = 2 // a swap's two ways round
	mostSamples  = 64
)

// maxTurns bounds the work on loops that launch nothing.
const maxTurns = 10 * maxLaunches

// walk goes through a case's blocks: once to describe its job, and again for each launch of one that has until.
type walk struct {
	job      *workload.Job
	programs programs
	samples  map[*step]int   // an index in the job's Steps
	runner   workload.Runner // nil while the job is described

	reset           []string // for the next launch
	launches, turns int64
	loops           map[*block]*workload.Loop
}

// addSteps gives a job its launches.
func (s scope) addSteps(job *workload.Job) {
	described := walk{job: job, programs: programs{}, samples: map[*step]int{}}
	described.blocks(s, s.target.blocks)

	var conditional []*block
	for _, outer := range s.target.blocks {
		outer.each(func(b *block) {
			if b.until != nil {
				conditional = append(conditional, b)
			}
		})
	}
	if conditional == nil {
		return
	}
	job.Flow = func(runner workload.Runner) ([]workload.Loop, error) {
		loops := make([]workload.Loop, len(conditional))
		w := walk{job: job, programs: described.programs, samples: described.samples, runner: runner}
		w.loops = map[*block]*workload.Loop{}
		for i, b := range conditional {
			loops[i].Until = b.until.Text
			w.loops[b] = &loops[i]
		}
		return loops, abort.Try(func() { w.blocks(s, s.target.blocks) })
	}
}

func (w *walk) blocks(s scope, blocks []*block) {
	for _, b := range blocks {
		switch {
		case b.repeat == nil:
			w.body(s, b)
		case b.until == nil:
			w.repeat(s, b)
		case w.runner == nil:
			w.sample(s, b)
		default:
			w.repeatUntil(s, b)
		}
	}
}

// pass makes one pass of a loop, and returns its scope.
func (w *walk) pass(s scope, b *block, pass int64) scope {
	w.turns++
	if w.turns > maxTurns {
		b.repeat.at.fail("the loops make more than the limit of %d passes in a case", maxTurns)
	}
	s.turn = &turn{loop: b, pass: pass, outer: s.turn}
	w.body(s, b)
	return s
}

func (w *walk) repeat(s scope, b *block) {
	passes := s.whole(b.repeat, 0)
	limited := w.runner == nil // a loop with until has its own way to stop
	tooMany := limited && passes > maxLaunches-w.launches
	for pass := int64(0); pass < passes && !tooMany; pass++ {
		w.pass(s, b, pass)
		tooMany = limited && w.launches > maxLaunches
	}
	if tooMany {
		b.repeat.at.fail("%d passes are over the limit of %d launches in a case", passes, maxLaunches)
	}
}

// sample makes the first passes of a loop that has until: enough for each step in it to have been launched.
func (w *walk) sample(s scope, b *block) {
	for pass := range min(s.whole(b.repeat, 0), mostSamples) {
		if pass >= leastSamples && w.hasSampled(b) {
			break
		}
		w.pass(s, b, pass).condition(b.until, w) // for its mistakes
	}
}

func (w *walk) hasSampled(loop *block) bool {
	all := true
	loop.each(func(b *block) {
		_, sampled := w.samples[b.step]
		all = all && (sampled || b.step == nil)
	})
	return all
}

// repeatUntil tests the condition after each pass. The limit on a case's launches is a bound too.
func (w *walk) repeatUntil(s scope, b *block) {
	loop := w.loops[b]
	loop.Runs++
	for pass := range s.whole(b.repeat, 0) {
		loop.Passes++
		if w.pass(s, b, pass).condition(b.until, w)() {
			return
		}
		if w.launches >= maxLaunches {
			break
		}
	}
	loop.Unmet++
}

func (w *walk) body(s scope, b *block) {
	for _, name := range b.reset {
		w.reset = append(w.reset, s.turn.swapped(name))
	}
	if b.step == nil {
		w.blocks(s, b.inner)
		return
	}
	launch := s.launch(b.step, w.programs)
	launch.Reset, w.reset = w.reset, nil
	w.launches++
	if w.runner == nil {
		w.samples[b.step] = len(w.job.Steps)
		w.job.Steps = append(w.job.Steps, launch)
		return
	}
	if err := w.runner.Launch(w.sampleLike(b.step, launch), launch); err != nil {
		abort.Fail("%w", err)
	}
}

// sampleLike returns the index of a step in the job that has a launch's source and kernel.
func (w *walk) sampleLike(step *step, launch workload.Step) int {
	isLike := func(other workload.Step) bool { return other.Source == launch.Source && other.Kernel == launch.Kernel }
	if i, sampled := w.samples[step]; sampled && isLike(w.job.Steps[i]) {
		return i
	}
	i := slices.IndexFunc(w.job.Steps, isLike)
	if i < 0 {
		step.at.fail("in a loop with until, a step's kernel and macros cannot change after the second pass; " +
			"pass what changes as an argument")
	}
	return i
}
