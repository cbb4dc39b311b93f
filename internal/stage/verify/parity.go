package verify

import (
	"slices"

	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/workload"
)

// Baseline is the outputs that the other trials of a case are compared with.
type Baseline struct {
	outputs []baselineOutput
}

type baselineOutput struct {
	*load.Buffer
	hash uint64
	kept *reference // nil while the values can be read from the device
}

// Baseline returns the outputs of the last launch as a baseline. Unless they will last on
// the device, it copies to the host those for which the reference cannot stand in.
func (v *Verifier) Baseline(passed, lasting bool) (*Baseline, error) {
	baseline := new(Baseline)
	for _, o := range v.outputs {
		if o.Unordered {
			continue
		}
		kept := baselineOutput{Buffer: o.Buffer, hash: o.hash}
		equalsReference := passed && !o.result.Differs && !o.Partial && o.ref.slack == nil
		switch {
		case lasting:
		case equalsReference:
			kept.kept = o.ref
		default:
			data, err := o.Snapshot()
			if err != nil {
				return nil, err
			}
			kept.kept = &reference{typ: o.Type, data: data}
		}
		baseline.outputs = append(baseline.outputs, kept)
	}
	return baseline, nil
}

// Parity compares the outputs of the last launch with a baseline's.
func (v *Verifier) Parity(baseline *Baseline) (observation.Parity, error) {
	var parity observation.Parity
	var total match.Result
	for _, theirs := range baseline.outputs {
		i := slices.IndexFunc(v.outputs, func(o *output) bool { return o.Key.Contents == theirs.Key.Contents })
		if i < 0 {
			continue
		}
		result, difference, err := v.compareWithBaseline(v.outputs[i], theirs)
		if err != nil {
			return observation.Parity{}, err
		}
		total.Add(result)
		parity.Agreement = total.Agreement()
		if parity.Difference.Count == 0 {
			parity.Difference = difference
		}
	}
	return parity, nil
}

func (v *Verifier) compareWithBaseline(o *output, theirs baselineOutput) (match.Result, observation.Elements, error) {
	var total match.Result
	var difference observation.Elements
	if o.hash == theirs.hash && o.Type.Stride == theirs.Type.Stride {
		return total, difference, nil
	}
	hashes := [2]uint64{theirs.hash, o.hash}
	if result, known := o.memo.agreed[hashes]; known {
		return result, difference, nil
	}
	rule := match.Rule{Type: o.Type, Tolerance: o.tolerance()}
	if v.referenced(o) {
		rule.Widen = 2 // each may be a whole tolerance from the reference, on opposite sides
	}
	wrong := match.NewSet(o.Count)
	var memory []byte
	err := o.Scan(func(c workload.Chunk) error {
		memory = slices.Grow(memory[:0], len(c.Data))[:len(c.Data)]
		ref, err := theirs.values(workload.Chunk{First: c.First, Data: memory})
		if err != nil {
			return err
		}
		if o.ref != nil {
			ref.slack = o.ref.slack
		}
		result, err := compareChunk(rule, &ref, c, wrong)
		total.Add(result)
		if err == nil && result.Wrong && difference.Count == 0 {
			difference, err = describe(o.Buffer, wrong, &ref)
		}
		return err
	})
	if err == nil && !total.Wrong && len(o.memo.agreed) < keptHashes {
		o.memo.agreed[hashes] = total
	}
	difference.Count, _, difference.Last = wrong.Span()
	return total, difference, err
}

// values returns a reference that covers a chunk, into which it may download.
func (b baselineOutput) values(c workload.Chunk) (reference, error) {
	if b.kept != nil {
		return *b.kept, nil
	}
	return reference{typ: b.Type, data: c.Data, first: c.First}, b.Read(c)
}
