// Package verify launches a loaded job under poisons and guards, holds its outputs
// against their references, and returns what it observes. It draws no conclusion; package diagnose does.
package verify

import (
	"context"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/results"
)

// Options say how to verify one job.
type Options struct {
	Timeout time.Duration // the longest that one launch may take
	Limit   backend.Limit // takes the place of the timeout on a simulator

	// ByVariant means that the store holds the reference variant's outputs, for those without an Expect function.
	ByVariant bool

	// SavePath, if set, names the file to which each buffer is written.
	SavePath func(buffer string) string

	Cache   string   // a folder for costly references
	Keep    KeepFunc // if set, [Verifier.Keep] stores the outputs
	Against FindFunc // if set, kept outputs take the place of every reference
}

// Verifier verifies one loaded job, before and after it is timed.
type Verifier struct {
	job     *load.Job
	store   *Store
	options Options
	outputs []*output
	last    Launch

	referenceTime time.Duration
}

// New returns the verifier of a job whose buffers are uploaded.
func New(job *load.Job, store *Store, options Options) *Verifier {
	return &Verifier{job: job, store: store, options: options}
}

// Before is the verification before timing.
func (v *Verifier) Before(ctx context.Context) (observation.Verification, error) {
	v.outputs = nil
	for _, b := range v.job.Buffers {
		if !b.Output() {
			continue
		}
		ref, err := v.reference(ctx, b)
		if err != nil {
			return observation.Verification{}, err
		}
		v.outputs = append(v.outputs, &output{Buffer: b, ref: ref, memo: v.store.memo(b)})
	}
	seen, err := v.verifyUnder(ctx, firstConditions)
	if err == nil && len(seen.Overruns) == 0 {
		err = v.holdForKeeping()
	}
	return seen, err
}

// After is one of the [Verifier.Passes] after timing, counted from 0. Each has other conditions than the first launch.
func (v *Verifier) After(ctx context.Context, pass int) (observation.Verification, error) {
	// The guards still hold their last pattern, and would show an overrun that only some timed launches made.
	if pass == 0 {
		v.job.Announce.Doing("checking the result", v.patience())
		seen := observation.Verification{AfterTiming: true}
		intact, err := v.checkSurroundings(&seen)
		if err != nil || !intact {
			return seen, err
		}
	}
	seen, err := v.verifyUnder(ctx, conditionsOf(pass))
	// Under one poison, an output that is full of -1 could not be told from one that is not written.
	if err == nil && pass == 0 && seen.Outputs == nil && !v.job.Trial.Awkward {
		seen.Outputs = v.unwrittenWhole()
	}
	return seen, err
}

// Expose launches the job once for a memory checker to watch, and returns where each buffer starts.
func (v *Verifier) Expose(ctx context.Context) (map[string]uint64, error) {
	addresses := map[string]uint64{}
	for _, b := range v.job.Buffers {
		address, err := v.job.Device.Harness.Address(b.Memory)
		if err != nil {
			return nil, err
		}
		addresses[b.Name] = address
	}
	return addresses, v.launch(ctx, firstConditions)
}

func (v *Verifier) verifyUnder(ctx context.Context, c conditions) (observation.Verification, error) {
	seen := observation.Verification{AfterTiming: c != firstConditions}
	if err := v.launch(ctx, c); err != nil {
		return seen, err
	}
	passed, err := v.judgeAll(c)
	if err != nil {
		return seen, err
	}
	seen.Agreement = v.agreement()
	if v.options.SavePath != nil && (c == firstConditions || !passed) {
		if err := v.save(); err != nil {
			return seen, err
		}
	}
	intact, err := v.checkSurroundings(&seen)
	if err != nil || !intact {
		return seen, err
	}
	seen.Objection, err = v.objection()
	if err != nil {
		return seen, err
	}
	if seen.Objection != "" {
		seen.Agreement.Reference = results.Mismatch
	}
	if !passed {
		err = v.investigate(ctx, c, &seen)
	}
	return seen, err
}

// objection runs the job's own check, if it has one, and returns what that finds wrong.
func (v *Verifier) objection() (string, error) {
	check := v.job.Description.Check
	if check == nil {
		return "", nil
	}
	var failure error
	objection := check(func(name string) []byte {
		b := v.job.Buffer(name)
		data, err := b.Snapshot()
		if err != nil {
			failure = err
			return make([]byte, b.Count*b.Type.PackedBytes())
		}
		return data
	})
	if failure != nil || objection == nil {
		return "", failure
	}
	return objection.Error(), nil
}

// referenced reports whether an output is held against values that are known to be right.
func (v *Verifier) referenced(o *output) bool {
	return !o.Unordered && (o.Expect != nil || v.options.ByVariant || v.options.Against != nil)
}

// agreement sums up the outputs' comparisons so far.
func (v *Verifier) agreement() *observation.Agreement {
	a := new(observation.Agreement)
	var total match.Result
	unreferenced := false
	for _, o := range v.outputs {
		a.DownloadTime += o.DownloadTime
		switch {
		case v.referenced(o):
			total.Add(o.result)
			a.Referenced = true
			a.ReferenceTime += o.ref.took
		case !o.Unordered:
			unreferenced = true
		}
	}
	a.MaxAbs, a.MaxULP = total.MaxAbs, total.MaxULP
	a.Reference = total.Agreement()
	if !a.Referenced || (unreferenced && !total.Wrong) {
		a.Reference = results.NoReference
	}
	return a
}
