package bench

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// parity verifies runs in turn, and compares the outputs of each with those of the first that launches.
type parity struct {
	runs  []*run
	apart bool // the baseline's buffers are gone by the time the others run

	baseline *run
	standard []standard
}

// standard is one of the baseline's outputs.
type standard struct {
	*held
	hash uint64
	kept *reference // nil while the values can be read from the device
}

func (p *parity) verify(r *run) error {
	if err := r.verify(); err != nil || r.row().Status == results.Timeout || len(p.runs) == 1 {
		return err
	}
	if p.baseline == nil {
		return p.keep(r)
	}
	r.row().Baseline = p.baseline.Device.ID
	var total match.Result
	compared := false
	for _, s := range p.standard {
		i := slices.IndexFunc(r.outputs, func(o *output) bool {
			return o.Name == s.Name && o.Key == s.Key && r.job.Key == p.baseline.job.Key && o.Count == s.Count && o.Type.Name == s.Type.Name
		})
		if i < 0 {
			continue
		}
		result, err := p.compare(r, r.outputs[i], s)
		if err != nil {
			return err
		}
		total.Add(result)
		compared = true
	}
	if compared {
		r.row().Parity = total.Agreement()
	}
	return nil
}

// keep makes a run the baseline. It copies outputs to the host only if they will not last and the reference cannot stand in.
func (p *parity) keep(r *run) error {
	p.baseline = r
	lasting := !p.apart && !slices.ContainsFunc(p.runs, func(other *run) bool { return other != r && other.station == r.station })
	for _, o := range r.outputs {
		if o.Unordered {
			continue
		}
		s := standard{held: o.held, hash: o.hash}
		switch {
		case lasting:
		case r.live() && !o.result.Differs && !o.Partial && o.ref.slack == nil:
			s.kept = o.ref
		default:
			data, err := o.snapshot()
			if err != nil {
				return err
			}
			s.kept = &reference{typ: o.Type, data: data}
		}
		p.standard = append(p.standard, s)
	}
	return nil
}

func (p *parity) compare(r *run, o *output, s standard) (total match.Result, err error) {
	if o.hash == s.hash && o.Type.Stride == s.Type.Stride {
		return total, nil
	}
	pair := [2]uint64{s.hash, o.hash}
	if result, known := o.agreed[pair]; known {
		return result, nil
	}
	rule, wrong := match.Rule{Type: o.Type, Tolerance: o.tolerance()}, match.NewSet(o.Count)
	if o.Expect != nil || r.referenced {
		rule.Widen = 2 // each may be a whole tolerance from the reference, on opposite sides
	}
	var theirs []byte
	var first Mistake
	err = o.scan(func(c workload.Chunk) error {
		ref := s.kept
		if ref == nil {
			theirs = slices.Grow(theirs[:0], len(c.Data))[:len(c.Data)]
			if err := s.read(workload.Chunk{First: c.First, Data: theirs}); err != nil {
				return err
			}
			ref = &reference{typ: o.Type, data: theirs, first: c.First}
		}
		ref = &reference{typ: ref.typ, generate: ref.generate, data: ref.data, first: ref.first, slack: o.ref.slack}
		result, err := compareChunk(rule, ref, c, wrong)
		if total.Add(result); err == nil && result.Wrong && first.Count == 0 {
			first, err = o.describe(results.WrongValue, wrong, ref)
		}
		return err
	})
	if err == nil && !total.Wrong && len(o.agreed) < 1024 {
		o.agreed[pair] = total
	}
	// Both passed all else that there is to go by, so neither side can be called right.
	if err == nil && total.Wrong && r.unconvicted() && p.baseline.unconvicted() {
		first.Count, _, first.Last = wrong.Span()
		theirs := first
		theirs.Expected, theirs.Actual = first.Actual, first.Expected
		first.Cause, theirs.Cause = differsFrom(p.baseline.Device.ID), differsFrom(r.Device.ID)
		for side, m := range map[*run]Mistake{r: first, p.baseline: theirs} {
			if side.live() {
				side.Fail(m)
			}
		}
	}
	return total, err
}

// unconvicted reports whether a run has done no worse than to differ from another case, which proves nothing.
func (r *run) unconvicted() bool { return r.live() || r.Against != nil && len(r.Mistakes) == 1 }

func differsFrom(other string) string {
	return fmt.Sprintf("it differs from %s, and with no reference either may be at fault", other)
}

// conclude sets each run's ratio to the baseline, where they were timed in turns.
func (p *parity) conclude() {
	for _, r := range p.runs {
		if base := p.baseline; base != nil && r != base && r.live() && base.live() {
			if ratio, ok := r.timing.RatioTo(base.timing); ok {
				r.row().SetRatio(ratio)
			}
		}
	}
}
