package verify

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/workload"
)

// Baseline is the outputs that the other trials of a case are compared with.
type Baseline struct {
	outputs []baselineOutput
}

type baselineOutput struct {
	*output
	hash uint64     // at the first launch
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
		theirs := baselineOutput{output: o, hash: o.hash}
		equalsReference := passed && !o.result.Differs && !o.Partial && o.ref.slack == nil
		switch {
		case lasting && !o.AnyOrder:
		case equalsReference:
			theirs.kept = o.ref
		default:
			data, err := o.Snapshot()
			if err != nil {
				return nil, err
			}
			theirs.kept = outputReference(o.Buffer.Buffer, data)
		}
		baseline.outputs = append(baseline.outputs, theirs)
	}
	return baseline, nil
}

// Parity compares the outputs of the last launch with a baseline's.
func (v *Verifier) Parity(baseline *Baseline) (observation.Parity, error) {
	var parity observation.Parity
	var total match.Result
	for _, theirs := range baseline.outputs {
		i := slices.IndexFunc(v.outputs, func(o *output) bool { return o.Key.Contents == theirs.Key.Contents })
		if i < 0 || !v.outputs[i].comparableWith(theirs.Type) {
			continue
		}
		o := v.outputs[i]
		result, difference, err := v.compareWithBaseline(o, theirs)
		if err != nil {
			return observation.Parity{}, err
		}
		o.compared, theirs.compared = true, true
		total.Add(result)
		parity.Agreement = total.Agreement()
		if difference.Count > 0 {
			parity.Differences = append(parity.Differences, difference)
		}
	}
	return parity, nil
}

// comparableWith reports whether the output's elements can be held against a twin's, whose fields may be others.
func (o *output) comparableWith(theirs workload.Type) bool {
	return !o.Unordered && (lanes.Same(o.Type, theirs) || !o.AnyOrder && lanes.Shares(o.Type, theirs))
}

// compareSharedFields compares the fields that an output has in common with a baseline's.
func (v *Verifier) compareSharedFields(o *output, theirs baselineOutput) (match.Result, observation.Elements, error) {
	ours, err := o.Snapshot()
	if err != nil {
		return match.Result{}, observation.Elements{}, err
	}
	var other workload.Chunk
	if theirs.kept != nil {
		other, err = theirs.kept.whole(theirs.Buffer.Buffer)
	} else {
		other.Data, err = theirs.Snapshot()
	}
	if err != nil {
		return match.Result{}, observation.Elements{}, err
	}
	return v.difference(o, outputReference(o.Buffer.Buffer, lanes.Overlay(ours, o.Type, other.Data, theirs.Type)))
}

func (v *Verifier) compareWithBaseline(o *output, theirs baselineOutput) (match.Result, observation.Elements, error) {
	if !lanes.Same(o.Type, theirs.Type) {
		return v.compareSharedFields(o, theirs)
	}
	if o.hash == theirs.hash && o.Type.Stride == theirs.Type.Stride && slices.Equal(o.Type.Lanes, theirs.Type.Lanes) {
		return match.Result{}, observation.Elements{}, nil
	}
	hashes := [2]uint64{theirs.hash, o.hash}
	if result, known := o.memo.agreed[hashes]; known {
		return result, observation.Elements{}, nil
	}
	ref := theirs.kept
	if ref == nil {
		// Most outputs agree, which needs no copy of the whole.
		result, err := v.compareChunks(o, theirs.output)
		if err != nil || !result.Wrong {
			o.memo.noteAgreement(hashes, result, err)
			return result, observation.Elements{}, err
		}
		data, err := theirs.Snapshot()
		if err != nil {
			return result, observation.Elements{}, err
		}
		ref = outputReference(o.Buffer.Buffer, data)
	}
	result, difference, err := v.difference(o, ref)
	o.memo.noteAgreement(hashes, result, err)
	return result, difference, err
}

func (m *memo) noteAgreement(hashes [2]uint64, result match.Result, err error) {
	if err == nil && !result.Wrong && len(m.agreed) < keptHashes {
		m.agreed[hashes] = result
	}
}

// ruleBetweenTrials returns the rule for holding an output against another trial's, both under the first conditions.
func (v *Verifier) ruleBetweenTrials(o *output) match.Rule {
	rule := o.rule(firstConditions)
	rule.WantUnwritten = rule.Unwritten
	rule.Parity = true
	if v.referenced(o) {
		rule.Widen = 2 // each may be a whole tolerance from the reference, on opposite sides
	}
	return rule
}

// compareChunks compares two outputs that are both on their devices.
func (v *Verifier) compareChunks(o, theirs *output) (match.Result, error) {
	rule := v.ruleBetweenTrials(o)
	var total match.Result
	var memory []byte
	err := o.Scan(func(c workload.Chunk) error {
		memory = slices.Grow(memory[:0], len(c.Data))[:len(c.Data)]
		if err := theirs.Read(workload.Chunk{First: c.First, Data: memory}); err != nil {
			return err
		}
		ref := &reference{typ: o.Type, data: memory, first: c.First, slack: o.ref.slack}
		result, err := compareChunk(rule, ref, c, nil)
		total.Add(result)
		return err
	})
	return total, err
}

// difference compares an output with another trial's, and describes the elements that differ.
func (v *Verifier) difference(o *output, theirs *reference) (match.Result, observation.Elements, error) {
	ref := &reference{typ: o.Type, generate: theirs.generate, data: theirs.data, slack: o.ref.slack}
	if o.AnyOrder {
		ref.slack = largestSlack(o.ref.slack)
	}
	return examine(o.Buffer, v.ruleBetweenTrials(o), ref, match.NewSet(o.Count))
}

// largestSlack gives every number the largest finite slack of any, for elements that have left their places.
func largestSlack(slack []float32) []float32 {
	var largest float32
	for _, s := range slack {
		if s <= maxSlack {
			largest = max(largest, s)
		}
	}
	if largest == 0 {
		return nil
	}
	return slices.Repeat([]float32{largest}, len(slack))
}
