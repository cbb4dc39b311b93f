// Package lanes finds the parts of a type by their paths, and carries packed elements from one type to another.
package lanes

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/workload"
)

// Steps takes a path apart: corner[2].x has the steps corner, [2] and x.
func Steps(path string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(path, "[", ".["), func(r rune) bool { return r == '.' })
}

// Index returns the step to an element of an array.
func Index(i int64) string { return "[" + strconv.FormatInt(i, 10) + "]" }

// IsIndex reports whether a step leads to an element of an array.
func IsIndex(step string) bool { return strings.HasPrefix(step, "[") }

// Join returns the path that leads along one path and then another. Either may be empty.
func Join(outer, inner string) string {
	if outer == "" || inner == "" || IsIndex(inner) {
		return outer + inner
	}
	return outer + "." + inner
}

// IsStruct reports whether a type's lanes are other than those of a number or a vector.
func IsStruct(t workload.Type) bool {
	plain, ok := workload.ParseType(t.Name, "")
	return !ok || !slices.EqualFunc(t.Lanes, plain.Lanes, func(a, b workload.Lane) bool { return a.Name == b.Name })
}

// IsNamedStruct reports whether a type is a struct that has a name, and not only a list of fields.
func IsNamedStruct(t workload.Type) bool { return IsStruct(t) && !strings.HasPrefix(t.Name, "{") }

// Part is an element, or a field or an array's element within it. It is a run of lanes.
type Part struct {
	Step  string          // from the part that encloses it
	Lanes []workload.Lane // at least one
	First int             // the index of the first in the type
	At    int64           // where it starts in a packed element
	Parts []*Part         // nil for a number
}

// Tree returns the part that is a whole element.
func Tree(t workload.Type) *Part {
	whole := new(Part)
	var at int64
	for i, lane := range t.Lanes {
		part := whole
		for _, step := range Steps(lane.Name) {
			if len(part.Parts) == 0 || part.Parts[len(part.Parts)-1].Step != step {
				part.Parts = append(part.Parts, &Part{Step: step, First: i, At: at})
			}
			part = part.Parts[len(part.Parts)-1]
			part.Lanes = t.Lanes[part.First : i+1]
		}
		at += lane.Kind.Bytes()
	}
	whole.Lanes = t.Lanes
	return whole
}

// IsArray reports whether the part's own parts are the elements of an array.
func (p *Part) IsArray() bool { return p.Parts != nil && IsIndex(p.Parts[0].Step) }

// Find returns the part that one step leads to, or nil.
func (p *Part) Find(step string) *Part {
	if p.IsArray() {
		i, err := strconv.Atoi(strings.Trim(step, "[]"))
		if err != nil || i < 0 || i >= len(p.Parts) {
			return nil
		}
		return p.Parts[i]
	}
	i := slices.IndexFunc(p.Parts, func(inner *Part) bool { return inner.Step == step })
	if i < 0 {
		return nil
	}
	return p.Parts[i]
}

// Fields returns the names of the part's fields. An array has none.
func (p *Part) Fields() []string {
	if p.IsArray() {
		return nil
	}
	var names []string
	for _, inner := range p.Parts {
		names = append(names, inner.Step)
	}
	return names
}

// Number returns the part's n-th number, counted through all that lies within it.
func (p *Part) Number(n int) *Part {
	lane := p.First + n
	for p.Parts != nil {
		after := sort.Search(len(p.Parts), func(i int) bool { return p.Parts[i].First > lane })
		p = p.Parts[after-1]
	}
	return p
}
