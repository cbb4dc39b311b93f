package reference

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload"
)

// The first of each is NaN in any real number, and the second is finite.
const (
	firstPoison, secondPoison = 0xff, 0x7b
	firstMargin, secondMargin = 0xfff7, 0x7b7a
)

// contents returns what an argument starts as.
func (s start) contents(a Argument) ([]byte, error) {
	if a.Contents == nil {
		return bytes.Repeat([]byte{s.poison}, int(a.bytes())), nil
	}
	return a.Contents()
}

// examination runs a program as often as it takes to tell its results from poison.
type examination struct {
	run           runFunc
	start         start
	first, second map[string][]byte
}

func examine(ctx context.Context, run runFunc, request Request) (map[string]Output, error) {
	e := examination{
		run:   run,
		start: start{args: request.Args, poison: firstPoison, margin: firstMargin, limit: request.Limit},
	}
	var err error
	e.first, err = run(ctx, e.start)
	if err != nil {
		return nil, err
	}
	if e.inDoubt() {
		e.second, err = e.rerun(ctx, secondPoison, secondMargin)
		if err != nil {
			return nil, err
		}
	}
	outputs := map[string]Output{}
	for _, a := range request.Args {
		if !a.Wanted {
			continue
		}
		outputs[a.Name], err = e.output(ctx, a)
		if err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

func (e *examination) rerun(ctx context.Context, poison byte, margin uint16) (map[string][]byte, error) {
	changed := e.start
	changed.poison = poison
	changed.margin = margin
	return e.run(ctx, changed)
}

// inDoubt reports whether poison may be in the first results. In reals it shows as NaN; in integers it does not show.
func (e *examination) inDoubt() bool {
	poisoned := len(e.poisoned()) > 0
	for _, a := range e.start.args {
		concerned := a.Wanted || a.Contents == nil
		if poisoned && concerned && hasInteger(a.Type) {
			return true
		}
		if a.Wanted && hasNaN(a.Type, e.first[a.Name]) {
			return true
		}
	}
	return false
}

// poisoned returns the names of the buffers that start as poison.
func (e *examination) poisoned() []string {
	var names []string
	for _, a := range e.start.args {
		if a.Contents == nil {
			names = append(names, a.Name)
		}
	}
	return names
}

func hasInteger(t workload.Type) bool {
	return slices.ContainsFunc(t.Lanes, func(lane workload.Lane) bool { return !lane.Kind.Real() })
}

func hasNaN(t workload.Type, data []byte) bool {
	for len(data) > 0 {
		for _, lane := range t.Lanes {
			if math.IsNaN(lane.Kind.Value(data)) {
				return true
			}
			data = data[lane.Kind.Bytes():]
		}
	}
	return false
}

// output compares a buffer's contents after the two runs.
func (e *examination) output(ctx context.Context, a Argument) (Output, error) {
	first, second := e.first[a.Name], e.second[a.Name]
	if e.second == nil || bytes.Equal(first, second) {
		return Output{Data: first}, nil
	}
	if len(first) != len(second) {
		return Output{}, faultf("gives %s another length each time", a.Name)
	}
	lanes := a.Type.Lanes
	out := Output{Data: first, Unwritten: make([]bool, int64(len(first))/a.Type.PackedBytes()*int64(len(lanes)))}
	var at int64
	for i := range out.Unwritten {
		kind := lanes[i%len(lanes)].Kind
		one, other := first[at:][:kind.Bytes()], second[at:][:kind.Bytes()]
		switch {
		case a.Contents == nil && allOf(one, firstPoison) && allOf(other, secondPoison):
			out.Unwritten[i] = true
			clear(one)
		case !sameNumber(kind, one, other):
			return Output{}, e.explain(ctx, a, i, at)
		}
		at += kind.Bytes()
	}
	return out, checkWritten(a, out.Unwritten)
}

func allOf(data []byte, b byte) bool { return bytes.Count(data, []byte{b}) == len(data) }

func sameNumber(kind workload.Kind, a, b []byte) bool {
	return bytes.Equal(a, b) || math.IsNaN(kind.Value(a)) && math.IsNaN(kind.Value(b))
}

// explain says why a lane, which starts at a byte, differs between the two runs. It changes one thing at a time.
func (e *examination) explain(ctx context.Context, a Argument, lane int, at int64) error {
	kind := a.Type.Lanes[lane%len(a.Type.Lanes)].Kind
	experiments := []struct {
		margin uint16
		cause  string
	}{
		{margin: firstMargin, cause: "changes from run to run with the same inputs"},
		{margin: secondMargin, cause: "depends on memory outside its buffers"},
	}
	for _, experiment := range experiments {
		again, err := e.rerun(ctx, firstPoison, experiment.margin)
		if err != nil {
			return err
		}
		before, after := e.first[a.Name], again[a.Name]
		if len(before) != len(after) || !sameNumber(kind, before[at:][:kind.Bytes()], after[at:][:kind.Bytes()]) {
			return faultf("gives a value for %s that %s", laneName(a, lane), experiment.cause)
		}
	}
	names := strings.Join(e.poisoned(), " or ")
	if names == "" {
		return faultf("gives a value for %s that %s", laneName(a, lane), experiments[0].cause)
	}
	return faultf("gives a value for %s that depends on what %s held before, as with +=; "+
		"add `fill: 0` to a buffer that must start as zeros", laneName(a, lane), names)
}

// checkWritten refuses an output that has unwritten lanes where it must not.
func checkWritten(a Argument, unwritten []bool) error {
	first := slices.Index(unwritten, true)
	switch {
	case first < 0 || a.Partial:
		return nil
	case !slices.Contains(unwritten, false):
		return faultf("wrote nothing to %s; if that is meant, add `partial: true` or `fill: 0` to it", a.Name)
	case a.Summed:
		return nil
	}
	count := 0
	for element := range slices.Chunk(unwritten, len(a.Type.Lanes)) {
		if slices.Contains(element, true) {
			count++
		}
	}
	return faultf("left %d of the %d elements of %s unwritten, first %s; "+
		"if that is meant, add `partial: true` or `fill: 0` to it", count, a.Count, a.Name, laneName(a, first))
}

// laneName spells a lane that is counted from the start of its buffer, as in p[3].x.
func laneName(a Argument, lane int) string {
	lanes := a.Type.Lanes
	name := fmt.Sprintf("%s[%d].%s", a.Name, lane/len(lanes), lanes[lane%len(lanes)].Name)
	return strings.TrimSuffix(name, ".")
}
