package bench

import (
	"fmt"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// conditions are what a verified launch finds in memory that it should not read. A right kernel gives the same result under all.
type conditions struct {
	poison       byte // fills outputs and scratch buffers
	secondGuards bool
}

var (
	firstConditions  = conditions{poison: 0xff}                     // NaN, or -1
	secondConditions = conditions{poison: 0x7b, secondGuards: true} // huge, but finite
)

// smallOutput is the size below which downloading an output is as cheap as comparing it on the device.
const smallOutput = 256 << 10

// output is what a run knows of one of its results.
type output struct {
	*held
	ref    *reference // nil while there is nothing to hold it against
	own    bool       // ref is only this run's first result
	hash   uint64     // after the last verified launch
	result match.Result
}

// tolerance returns the output's tolerance, with its share of the typical value made absolute.
func (o *output) tolerance() workload.Tolerance {
	t := o.Tolerance
	if t.Typical > 0 && o.ref != nil {
		t.Abs += t.Typical * o.ref.typicalSize(o.Count)
	}
	return t
}

func (o *output) rule(c conditions) match.Rule {
	rule := match.Rule{Type: o.Type, Tolerance: o.tolerance()}
	if o.Partial && o.Fill == nil {
		rule.Unwritten = &c.poison
	}
	return rule
}

// launch restores, poisons and guards the buffers, runs the job once, and hashes its outputs.
func (r *run) launch(c conditions) error {
	s := r.station
	if err := r.engine.ctx.Err(); err != nil {
		return err
	}
	r.doing("preparing the buffers", r.patience())
	var setup []backend.Command
	for i, h := range r.buffers {
		if err := h.setGuards(guardPattern(i, c.secondGuards, h.guard)); err != nil {
			return err
		}
		if h.Fill == nil {
			setup = append(setup, s.harness.Fill(h.view, c.poison))
		}
	}
	if err := s.Queue(append(setup, r.restore()...)...); err != nil {
		return err
	}
	if _, err := s.Finish(); err != nil {
		return err
	}
	commands := r.verifiedCommands(c.poison)
	r.launching(1)
	if err := s.Time(commands...); err != nil {
		return err
	}
	times, err := s.Finish()
	if err != nil {
		return err
	}
	r.doing("checking the result", r.patience())
	if r.launched = times[0]; r.launched > r.engine.settings.Timeout {
		r.end(results.Timeout, fmt.Sprintf("the launch took %s, over the timeout of %s", r.launched.Round(time.Microsecond), r.engine.settings.Timeout))
	}
	r.notePace()
	for _, o := range r.outputs {
		if o.TotalOf != "" {
			if err := storeTotal(o.held, r.buffer(o.TotalOf), c.poison); err != nil {
				return err
			}
		}
		if o.hash, err = s.harness.Hash(o.view); err != nil {
			return err
		}
	}
	return nil
}

// patience is far longer than handling the run's buffers can take, unless a kernel has damaged the process.
func (r *run) patience() time.Duration {
	limit := max(r.engine.settings.Timeout, DefaultTimeout)
	for _, b := range r.job.Buffers {
		limit += time.Duration(b.Bytes()>>22) * time.Second
	}
	return limit
}

// launching announces launches, with the time after which the worker is to be killed.
func (r *run) launching(count int) {
	grace := time.Second
	if r.launched == 0 && r.Device.API == backend.OpenCL {
		grace = 3 * time.Second // some drivers finish compiling at the first launch
	}
	timeout := r.engine.settings.Timeout
	r.engine.announce(step{Trial: r.index, Role: r.role, Doing: "running the kernel", Timeout: timeout,
		Limit: timeout + grace + 2*time.Duration(count-1)*r.launched})
}

// verify is the check before timing.
func (r *run) verify() (err error) {
	if r.outputs = nil; r.engine.settings.Checker {
		return r.expose()
	}
	for _, h := range r.buffers {
		if h.Output() {
			o := &output{held: h}
			if o.ref, err = r.reference(h.Buffer); err != nil {
				return err
			}
			r.outputs = append(r.outputs, o)
		}
	}
	return r.verifyUnder(firstConditions)
}

// expose launches the job once for a memory checker to watch, and notes where its buffers are.
func (r *run) expose() (err error) {
	r.Addresses = map[string]uint64{}
	for _, h := range r.buffers {
		if r.Addresses[h.Name], err = r.station.harness.Address(h.view); err != nil {
			return err
		}
	}
	return r.launch(firstConditions)
}

// confirm is the check after timing.
func (r *run) confirm() error {
	// The guards still hold their last pattern, and would show an overrun that only some timed launches made.
	if err := r.checkSurroundings(); err != nil || !r.live() {
		return err
	}
	return r.verifyUnder(secondConditions)
}

func (r *run) verifyUnder(c conditions) error {
	if err := r.launch(c); err != nil || !r.live() {
		return err
	}
	right := true
	for _, o := range r.outputs {
		passed, err := r.judge(o, c)
		if err != nil {
			return err
		}
		right = right && passed
	}
	r.reportAgreement()
	if r.engine.settings.Save != "" && r.role == "" && (c == firstConditions || !right) {
		if err := r.save(); err != nil {
			return err
		}
	}
	if err := r.checkSurroundings(); err != nil || !r.live() {
		return err
	}
	if err := r.checkWhole(); err != nil || right {
		return err
	}
	return r.diagnose(c)
}

// judge holds an output against its reference, as cheaply as is safe, and reports whether it passed.
func (r *run) judge(o *output, c conditions) (bool, error) {
	if o.Unordered {
		return true, nil
	}
	if o.ref == nil {
		return r.adopt(o, c)
	}
	// Whether a partial output is right depends on the poison too, so its hash vouches for nothing.
	result, known := o.passed[o.hash]
	if !known || o.Partial || o.own {
		var err error
		if result, err = r.compare(o, c); err != nil {
			return false, err
		}
	}
	if o.result.Add(result); !result.Wrong && !o.own && len(o.passed) < 1024 {
		o.passed[o.hash] = result
	}
	return !result.Wrong, nil
}

// compare uses the device for large outputs, except the first on each buffer; the host has the last word on a failure.
func (r *run) compare(o *output, c conditions) (match.Result, error) {
	s, kind := r.station, o.Type.Uniform()
	if len(o.passed) > 0 && o.Bytes() >= smallOutput && s.harness.CanCompare(kind) &&
		o.Type.Stride == o.Type.PackedBytes() && !o.Partial && o.ref.slack == nil && !o.own {
		if o.want == nil && r.engine.roomFor(s.info, o.Bytes()) {
			if want, err := s.Alloc(o.Bytes()); err == nil {
				if _, err := o.write(want, o.ref.copyTo); err != nil {
					want.Free() // the host can do it, and will meet any lasting failure itself
				} else {
					o.want = want
				}
			}
		}
		if o.want != nil {
			if result, err := s.harness.Compare(o.view, o.want, kind, o.tolerance()); err != nil || !result.Wrong {
				return result, err
			}
		}
	}
	return o.compareOnHost(o.rule(c), o.ref, nil)
}

// adopt makes an output with no reference the standard for the run's later launches. It passes unless some of it is still poison.
func (r *run) adopt(o *output, c conditions) (bool, error) {
	data, err := o.snapshot()
	if err != nil {
		return false, err
	}
	o.ref, o.own = &reference{typ: o.Type, data: data}, true
	clean := true
	if o.Fill == nil && !o.Partial {
		match.Holding(o.Type, workload.Chunk{Data: data}, c.poison, func(int64) { clean = false })
	}
	return clean, nil
}

// checkSurroundings looks for writes outside the outputs. A damaged guard spoils the process: the overrun may have gone further.
func (r *run) checkSurroundings() error {
	var mistakes []Mistake
	for _, h := range r.buffers {
		found, err := h.checkGuards()
		if err != nil {
			return err
		}
		mistakes = append(mistakes, found...)
	}
	if len(mistakes) > 0 {
		r.Fail(mistakes...) // before the process is trusted with anything more
		return spoilt{r}
	}
	for _, h := range r.buffers {
		if h.Role != workload.In {
			continue
		}
		if hash, err := r.station.harness.Hash(h.view); err != nil {
			return err
		} else if hash != h.inputHash {
			h.damaged = true
			m, err := h.modification()
			if err != nil {
				return err
			}
			mistakes = append(mistakes, m)
		}
	}
	r.Fail(mistakes...)
	return nil
}

// checkWhole runs the job's own check, if it has one.
func (r *run) checkWhole() (err error) {
	if r.job.Check == nil {
		return nil
	}
	verdict := r.job.Check(func(name string) []byte {
		h := r.buffer(name)
		data, failure := h.snapshot()
		if failure != nil {
			err, data = failure, make([]byte, h.Count*h.Type.PackedBytes())
		}
		return data
	})
	if err == nil && verdict != nil {
		r.row().Reference = results.Mismatch
		r.Fail(Mistake{Finding: results.WrongValue, Cause: verdict.Error()})
	}
	return err
}

// reportAgreement fills the row's columns about the reference.
func (r *run) reportAgreement() {
	row := r.row()
	var total match.Result
	var download, took time.Duration
	referenced, unreferenced := false, false
	for _, o := range r.outputs {
		download += o.download
		if o.Expect != nil || r.referenced && !o.Unordered {
			total.Add(o.result)
			referenced, took = true, took+o.ref.took
		} else if !o.Unordered {
			unreferenced = true
		}
	}
	row.DownloadUS = results.Figure{Value: microseconds(download), Valid: download > 0}
	row.ReferenceMS = results.Figure{Value: milliseconds(took), Valid: took > 0}
	row.MaxAbsError, row.MaxULP = results.Figure{Value: total.MaxAbs, Valid: referenced}, results.Figure{Value: total.MaxULP, Valid: referenced}
	if row.Reference = total.Agreement(); !referenced || unreferenced && !total.Wrong {
		row.Reference = results.NoReference
	}
}
