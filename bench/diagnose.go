package bench

import (
	"slices"

	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// evidence is what one launch left in one output.
type evidence struct {
	hash            uint64
	wrong, poisoned match.Set
}

func (o *output) gather(c conditions) (evidence, error) {
	e := evidence{o.hash, match.NewSet(o.Count), match.NewSet(o.Count)}
	return e, o.scan(func(chunk workload.Chunk) error {
		if o.Fill == nil && !o.Partial {
			_ = pieces(o.Type, chunk, func(piece workload.Chunk) error { // never fails
				match.Holding(o.Type, piece, c.poison, e.poisoned.Add)
				return nil
			})
		}
		if o.Unordered {
			return nil
		}
		_, err := compareChunk(o.rule(c), o.ref, chunk, e.wrong)
		return err
	})
}

// diagnose finds out what is wrong with the outputs of the launch just made,
// by changing one condition at a time. What is poison under both poisons was
// never written. What changes with nothing changed is unstable. What changes
// with the guards' contents was read from them.
func (r *run) diagnose(failed conditions) error {
	other := firstConditions
	if failed == firstConditions {
		other = secondConditions
	}
	outputs := slices.DeleteFunc(slices.Clone(r.outputs), func(o *output) bool { return o.Unordered && o.Partial })
	seen, described := make([]evidence, len(outputs)), make([]Mistake, len(outputs))
	for i, o := range outputs {
		var err error
		if seen[i], err = o.gather(failed); err != nil {
			return err
		}
		// The values are read now, because a later launch may not repeat them.
		if described[i], err = o.describe(results.WrongValue, seen[i].wrong, o.ref); err != nil {
			return err
		}
	}
	// changes launches under some conditions, and reports which outputs differ from the failed launch's.
	changes := func(c conditions) ([]bool, error) {
		if err := r.launch(c); err != nil {
			return nil, err
		}
		changed := make([]bool, len(outputs))
		for i, o := range outputs {
			changed[i] = o.hash != seen[i].hash
		}
		return changed, r.checkSurroundings()
	}
	byPoison, err := changes(conditions{other.poison, failed.secondGuards})
	if err != nil {
		return err
	}
	for i, o := range outputs {
		again, err := o.gather(other)
		if err != nil {
			return err
		}
		seen[i].poisoned.Keep(again.poisoned)
	}
	byGuards, err := changes(conditions{failed.poison, other.secondGuards})
	if err != nil {
		return err
	}
	unstable := make([]bool, len(outputs))
	for range 3 { // which also leaves the failed conditions' result in place, for parity
		changed, err := changes(failed)
		if err != nil {
			return err
		}
		for i := range unstable {
			unstable[i] = unstable[i] || changed[i]
		}
	}
	for i, o := range outputs {
		unwritten, err := o.describe(results.UnwrittenOutput, seen[i].poisoned, o.ref)
		if err != nil {
			return err
		}
		m := described[i]
		if unwritten.Count > 0 {
			if unwritten.Actual = "nothing"; o.own || o.Unordered {
				unwritten.Expected, unwritten.Actual = "", ""
			}
			r.Fail(unwritten)
			seen[i].wrong.Remove(seen[i].poisoned)
			if m, err = o.describe(results.WrongValue, seen[i].wrong, o.ref); err != nil {
				return err
			}
		}
		switch {
		case m.Count == 0:
			continue
		case unstable[i]:
			m.Finding = results.Unstable
		case byGuards[i]:
			m.Finding = results.OutOfBoundsRead
		case byPoison[i] && unwritten.Count == 0 && !o.Partial:
			m.Cause = "the result depends on what an output or scratch buffer held before the launch"
		case failed == secondConditions && !byPoison[i]:
			m.Finding, m.Cause = results.Unstable, "the first launch gave another result"
		case o.ref.from != nil && !r.referenced:
			m.Cause, r.Against = differsFrom(o.ref.from.name()), &o.ref.from.Case
		}
		r.Fail(m)
	}
	return nil
}

// describe returns the mistake for a set of elements, with the first one's expected and present values.
func (h *held) describe(finding results.Finding, elements match.Set, ref *reference) (Mistake, error) {
	m := newMistake(finding, h.Buffer, elements)
	if m.Count == 0 || ref == nil {
		return m, nil
	}
	size := h.Type.PackedBytes()
	want, got := workload.Chunk{First: m.First, Data: make([]byte, size)}, workload.Chunk{First: m.First, Data: make([]byte, size)}
	if err := ref.get(&want); err != nil {
		return m, err
	}
	err := h.read(got)
	m.Expected, m.Actual = formatElement(h.Type, want.Data), formatElement(h.Type, got.Data)
	return m, err
}

// modification describes the change to an input.
func (h *held) modification() (Mistake, error) {
	original, changed := &reference{typ: h.Type, generate: h.Fill}, match.NewSet(h.Count)
	if _, err := h.compareOnHost(match.Rule{Type: h.Type}, original, changed); err != nil {
		return Mistake{}, err
	}
	return h.describe(results.InputModified, changed, original)
}
