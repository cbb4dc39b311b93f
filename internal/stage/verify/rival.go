package verify

import (
	"bytes"
	"math"
	"slices"

	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/workload"
)

// Configurations that compete must compute the same, even where their parameters feed scalars
// or counts and so give their outputs other keys. The first that passed is the others' rival.

// TakeRivals keeps the outputs of a rival, which has just been verified again.
func (s *Store) TakeRivals(from *Verifier) error {
	for _, o := range from.outputs {
		if o.Unordered {
			continue
		}
		if err := s.take(o.Key.OfRival(), from, o); err != nil {
			return err
		}
	}
	return nil
}

// Rivalry compares one output of the first launch with its rival's, which the store must have.
func (v *Verifier) Rivalry(name string) (observation.Rivalry, error) {
	o := v.outputs[slices.IndexFunc(v.outputs, func(o *output) bool { return o.Name == name })]
	rival := v.store.references[o.Key.OfRival()]
	seen := observation.Rivalry{
		Rival: *rival.precedent, Referenced: v.referenced(o),
		Length: int64(len(rival.data)) / o.Type.PackedBytes(),
	}
	var err error
	if seen.Length == o.Count {
		_, seen.Difference, err = v.difference(o, rival)
		seen.Agrees = seen.Difference.Count == 0
	} else {
		seen.Difference = observation.Elements{Buffer: o.Name, Length: o.Count}
		seen.Agrees, seen.ByTotals, err = v.agreesAcrossLengths(o, rival)
	}
	o.compared = o.compared || seen.Agrees
	return seen, err
}

// agreesAcrossLengths matches two outputs of different lengths:
// as the same elements with other padding, or else as parts of the same totals.
func (v *Verifier) agreesAcrossLengths(o *output, rival *reference) (agrees, byTotals bool, err error) {
	ours, err := o.Snapshot()
	if err != nil {
		return false, false, err
	}
	size := int(o.Type.PackedBytes())
	theirs := rival.data
	if rival.poison != nil {
		ours, theirs = written(ours, size, *rival.poison), written(theirs, size, *rival.poison)
	}
	common := min(len(ours), len(theirs))
	rule := v.ruleBetweenTrials(o)
	rule.Unwritten = nil
	samePrefix := !rule.Compare(workload.Chunk{Data: theirs[:common]}, ours[:common], nil).Wrong
	if samePrefix && isPadding(ours, common, size) && isPadding(theirs, common, size) {
		return true, false, nil
	}
	agrees = sameTotals(o.Type, o.Tolerance, ours, theirs)
	return agrees, agrees, nil
}

// written returns the elements that are not poison.
func written(data []byte, size int, poison byte) []byte {
	unwritten := bytes.Repeat([]byte{poison}, size)
	var kept []byte
	for element := range slices.Chunk(data, size) {
		if !bytes.Equal(element, unwritten) {
			kept = append(kept, element...)
		}
	}
	return kept
}

// isPadding reports whether what follows the first bytes of an output is short beside them, or one value repeated.
func isPadding(data []byte, first, size int) bool {
	rest := data[first:]
	if len(rest) <= first/4 {
		return true
	}
	return first > 0 && len(rest) > size && bytes.Equal(rest[size:], rest[:len(rest)-size])
}

func sameTotals(t workload.Type, tolerance workload.Tolerance, a, b []byte) bool {
	differences := make([]float64, len(t.Lanes))
	magnitudes := make([]float64, len(t.Lanes))
	add := func(data []byte, sign float64) {
		for len(data) > 0 {
			for i, lane := range t.Lanes {
				x := lane.Kind.Value(data)
				differences[i] += sign * x
				if lane.Kind.Real() {
					magnitudes[i] += math.Abs(x)
				}
				data = data[lane.Kind.Bytes():]
			}
		}
	}
	add(a, 1)
	add(b, -1)
	for i, difference := range differences {
		if !(math.Abs(difference) <= tolerance.Abs+tolerance.Rel*magnitudes[i]) {
			return false
		}
	}
	return true
}
