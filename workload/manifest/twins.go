package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/ctype"
	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// paired returns one API's layout of a type in the terms of the first's, among those of all the APIs.
func paired(own, first *layout, all []*layout) *layout {
	l := new(*own)
	if own.Opaque != "" {
		return l
	}
	l.Type = inTermsOf(own.Type, first.Type)
	l.Values = map[string][]ctype.Value{}
	var types []workload.Type
	for _, other := range slices.Backward(all) {
		if other.Opaque != "" {
			continue
		}
		t := inTermsOf(other.Type, first.Type)
		types = append(types, t)
		names := map[int64]string{}
		for _, lane := range t.Lanes {
			names[lane.Offset] = lane.Name
		}
		for _, lane := range other.Type.Lanes { // a bool or an enum in any source is one in all
			if values := other.Values[lane.Name]; values != nil {
				l.Values[names[lane.Offset]] = values
			}
		}
	}
	if slices.ContainsFunc(types, func(t workload.Type) bool { return !lanes.Same(t, l.Type) }) {
		l.unlike = types
	}
	return l
}

// inTermsOf returns a type with the names, the order and the signs of another's lanes, as far as they pair off:
// by their names or, if no name says otherwise, by their places. Its offsets stay its own.
func inTermsOf(t, first workload.Type) workload.Type {
	places := map[string]int{}
	for i, lane := range first.Lanes {
		places[lane.Name] = i
	}
	byPlace := len(t.Lanes) == len(first.Lanes)
	byName := byPlace
	for i, lane := range t.Lanes {
		place, named := places[lane.Name]
		byName = byName && named && pairsWith(lane.Kind, first.Lanes[place].Kind)
		byPlace = byPlace && (!named || place == i) && pairsWith(lane.Kind, first.Lanes[i].Kind)
	}
	paired := workload.Type{Name: first.Name, Lanes: slices.Clone(t.Lanes), Stride: t.Stride}
	for i, lane := range t.Lanes {
		place, named := places[lane.Name]
		switch {
		case byName:
			paired.Lanes[place] = first.Lanes[place]
			paired.Lanes[place].Offset = lane.Offset
		case byPlace:
			paired.Lanes[i] = first.Lanes[i]
			paired.Lanes[i].Offset = lane.Offset
		case named && pairsWith(lane.Kind, first.Lanes[place].Kind):
			paired.Lanes[i].Kind = first.Lanes[place].Kind
		}
	}
	bothStructs := lanes.IsStruct(t) && lanes.IsStruct(first)
	if !byName && !byPlace && !bothStructs {
		paired.Name = t.Name
	}
	return paired
}

// pairsWith reports whether a lane can be taken for one of the first's kind.
// An integer may differ in its sign, or carry the bits of a narrow number.
func pairsWith(kind, first workload.Kind) bool {
	return kind == first || !kind.Real() && kind.Bytes() == first.Bytes() && (!first.Real() || first.Narrow())
}

// holdLayouts makes each source's compiler confirm the job's layouts, and notes where another API's differ.
func (s scope) holdLayouts(job *workload.Job) {
	args := slices.Clone(s.args)
	for _, step := range s.target.steps {
		args = append(args, step.args...)
	}
	seen := map[*argument]bool{}
	for _, arg := range args {
		if seen[arg] || s.isBuiltin(&arg.field) {
			continue
		}
		seen[arg] = true
		if arg.isOutput() {
			s.refuseOpaque(&arg.field)
		}
		for _, a := range s.layout(&arg.field).assertions {
			a.addTo(job)
		}
		for _, remark := range s.twinRemarks(arg) {
			if !slices.Contains(job.Remarks, remark) {
				job.Remarks = append(job.Remarks, remark)
			}
		}
	}
}

func (s scope) isBuiltin(f *field) bool {
	if f.typ == nil {
		return false
	}
	_, ok := workload.ParseType(s.expand(f.typ), s.target.api)
	return ok
}

func (a assertion) addTo(job *workload.Job) {
	seen := map[*backend.Source]bool{}
	for _, step := range job.Steps {
		source := step.Source
		if source == nil || seen[source] || source.Name != a.source {
			continue
		}
		seen[source] = true
		if !strings.Contains(source.Text, a.text) {
			source.Text += a.text
		}
	}
}

// twinRemarks says how each API's layout of an argument differs from the first's.
func (s scope) twinRemarks(arg *argument) []string {
	kernelsOwn := arg.role == workload.Scratch && !arg.has(fillOf) || arg.role == roleLocal
	if kernelsOwn {
		return nil
	}
	var sides []side
	for _, twin := range s.twins() {
		_ = abort.Try(func() { // what is wrong with another API's is told when that one runs
			if l := twin.layout(&arg.field); l.Opaque == "" {
				sides = append(sides, side{api: twin.target.api.Title(), Type: l.Type})
			}
		})
	}
	subject := "the fields of " + arg.name
	if arg.typ != nil {
		subject = s.expand(arg.typ)
	}
	var remarks []string
	for i := 1; i < len(sides); i++ {
		if difference := differences(sides[0], sides[i]); difference != "" {
			remarks = append(remarks, fmt.Sprintf("the layouts of %s differ: %s", subject, difference))
		}
	}
	return remarks
}

// side is a type in one API.
type side struct {
	workload.Type
	api string
}

func (s side) byName() map[string]workload.Lane {
	named := map[string]workload.Lane{}
	for _, lane := range s.Lanes {
		named[lane.Name] = lane
	}
	return named
}

// differences describes the first difference of each sort between two layouts, and what comes of them.
func differences(a, b side) string {
	var moved, retyped string
	theirs := b.byName()
	for _, lane := range a.Lanes {
		other, shared := theirs[lane.Name]
		switch {
		case shared && lane.Kind != other.Kind && retyped == "":
			retyped = fmt.Sprintf("%s is %s in %s and %s in %s",
				cmp.Or(lane.Name, "it"), lane.Kind, a.api, other.Kind, b.api)
		case shared && lane.Offset != other.Offset && moved == "":
			moved = fmt.Sprintf("%s is at offset %d in %s and %d in %s",
				lane.Name, lane.Offset, a.api, other.Offset, b.api)
		}
	}
	found := []string{moved, retyped, onlyIn(a, b), onlyIn(b, a)}
	if a.Stride != b.Stride {
		found = append(found, fmt.Sprintf("it has %d bytes in %s and %d in %s", a.Stride, a.api, b.Stride, b.api))
	}
	found = slices.DeleteFunc(found, func(text string) bool { return text == "" })
	outcome := "only the fields that match are compared"
	switch {
	case len(found) == 0:
		return ""
	case lanes.Same(a.Type, b.Type):
		outcome = "they are compared field by field"
	case a.Name != b.Name || !lanes.Shares(a.Type, b.Type):
		outcome = "they are not compared"
	}
	return strings.Join(found, ", ") + " (each API gets its own layout, and " + outcome + ")"
}

// onlyIn names the first lane that one side has and the other lacks.
func onlyIn(a, b side) string {
	theirs := b.byName()
	for _, lane := range a.Lanes {
		if _, shared := theirs[lane.Name]; !shared && lane.Name != "" {
			return fmt.Sprintf("only %s has %s", a.api, lane.Name)
		}
	}
	return ""
}
