package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// floatEdge is the last of the run of whole numbers that a float holds.
const floatEdge = 1 << 24

// Nobody asked for a size past the edge, so it may take only so much.
const (
	mostFloatBytes = 1 << 30
	floatTimeout   = 10 * time.Second // for a launch
	floatPatience  = time.Minute      // for the case, with its reference
)

// floatSweeps returns a sweep just past the edge for each variant that takes a size as a float.
func floatSweeps(devices []backend.Info, sweep bench.Sweep) []bench.Sweep {
	var sweeps []bench.Sweep
	axes := len(sweep.Workload.Axes)
	side := int64(math.Round(math.Pow(floatEdge, 1/float64(axes)))) + 1
	for _, v := range sweep.SelectedVariants() {
		one := sweep
		one.Variants = []string{v.Name}
		one.Params = map[string][]string{}
		for _, p := range v.Params {
			one.Params[p.Name] = sweep.Values(p)[:1]
		}
		if one.Locals == nil {
			one.Locals = v.DefaultLocals()
		}
		one.Locals = one.Locals[:1]
		one.Sizes = []backend.Dims{slices.Repeat(backend.Dims{side}, axes)}
		cases, err := bench.Plan(devices, one)
		if err == nil && len(cases) > 0 && slices.ContainsFunc(cases[0], takesFloatSize) {
			sweeps = append(sweeps, one)
		}
	}
	return sweeps
}

func takesFloatSize(t bench.Trial) bool { return floatSize(t) != "" }

// floatSize returns the name of a float argument whose value is a side of the trial's size, or their product.
func floatSize(t bench.Trial) string {
	job, err := t.Workload.Describe(t.Case, t.Device)
	if err != nil {
		return ""
	}
	sizes := append(slices.Clone(t.Case.Size), t.Case.Size.Product())
	for _, step := range job.Steps {
		for _, arg := range step.Args {
			if len(arg.Value) != 4 || arg.Type.Uniform() != workload.Float {
				continue
			}
			value := backend.Values[float32](arg.Value)[0]
			if slices.ContainsFunc(sizes, func(n int64) bool { return n > 1 && float32(n) == value }) {
				return cmp.Or(arg.Name, "a size")
			}
		}
	}
	return ""
}

// triesFloats reports whether a trial is one that [floatSweeps] added.
func triesFloats(t bench.Trial) bool { return t.Awkward && t.Case.Size.Product() > floatEdge }

// verifyPastFloats verifies a case that was added past the edge. Unless it passes, or the edge
// is what makes it fail, it gives no entry: a kernel need not be made for so large a size.
func (h *hunt) verifyPastFloats(ctx context.Context, settings bench.Settings, trials []bench.Trial) ([]*entry, error) {
	t := trials[0]
	giveUp := func(why string) error {
		h.note("%s %s takes a size as a float, and was not checked past 2^24: %s", t.Workload.Name, t.Case.Variant, why)
		return ctx.Err()
	}
	if bytesOf((&entry{Trial: t}).job()) > mostFloatBytes {
		return nil, giveUp("its buffers would be over 1 GiB")
	}
	settings.Timeout = min(cmp.Or(settings.Timeout, floatTimeout), floatTimeout)
	settings.Rechecks = 0
	limited, cancel := context.WithTimeout(ctx, floatPatience)
	defer cancel()
	entries, err := h.verify(limited, settings, trials)
	if err != nil {
		return nil, giveUp(err.Error())
	}
	for _, e := range entries {
		if e.Device.Simulated() && e.Row.Status == results.Skipped {
			continue // its row says so, and hardware may have run the case
		}
		if e.Row.Status == results.Timeout || e.Row.Status == results.Skipped {
			return nil, giveUp(e.Row.Message)
		}
		if e.failed() && takesFloatSize(e.Trial) && !h.blameEdge(ctx, e) {
			return nil, giveUp("it fails just below 2^24 too")
		}
	}
	return entries, nil
}

// testFloatSize tries a failure whose errors point at the edge, at a size just below it.
func (h *hunt) testFloatSize(ctx context.Context, e *entry) {
	if !triesFloats(e.Trial) && e.forDiagnosis().FloatPossibility() != "" && takesFloatSize(e.Trial) {
		h.blameEdge(ctx, e)
	}
}

// blameEdge gives the edge as a failure's cause if a like size below it passes, and reports whether it did.
func (h *hunt) blameEdge(ctx context.Context, e *entry) bool {
	below := belowEdge(e.Case.Size)
	if below == nil || !allowedAt(e.Trial, below) {
		return false
	}
	if said, _ := h.try(ctx, e, func(t *bench.Trial, _ bool) { t.Case.Size = below }); said != passes {
		return false
	}
	e.confirm(e.forDiagnosis().FloatPossibility(), fmt.Sprintf(
		"the size is past 2^24, where a float stops holding every whole number, and %s is passed as a float: "+
			"it passes at %s", floatSize(e.Trial), below))
	return true
}

func allowedAt(t bench.Trial, size backend.Dims) bool {
	if t.Workload.Allowed == nil {
		return true
	}
	t.Case.Size = size
	allowed, err := t.Workload.Allowed(t.Case)
	return err == nil && allowed
}

// belowEdge shortens a size's longest side by a multiple of any usual local size, so that it is
// awkward in all the same ways, until the whole is within the edge. It is nil if that cannot be done.
func belowEdge(size backend.Dims) backend.Dims {
	const step = 1024
	below := slices.Clone(size)
	longest := slices.Index(size, slices.Max(size))
	most := floatEdge / (size.Product() / size[longest])
	stride := int64(step)
	for stride > 2 && stride*4 > most {
		stride /= 2
	}
	below[longest] -= stride * backend.CeilDiv(max(size[longest]-most, 0), stride)
	if below[longest] < 1 || slices.Equal(below, size) {
		return nil
	}
	return below
}
