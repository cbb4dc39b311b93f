package manifest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/internal/format/ctype"
	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// laneRule is the expression of one lane, nil if it has none.
type laneRule struct {
	*expression

	// The expression is given for so many lanes, of which this is one: a vector's component, or an array's element.
	component, components int

	values []ctype.Value // if not nil, the expression gives a fraction that picks one of these
}

// laneRules returns a rule for each lane of a field. A struct's own contents serve the lanes whose fields have none.
func (s scope) laneRules(f *field, which func(*field) contents) []laneRule {
	s.refuseOpaque(f)
	l := s.layout(f)
	rules := make([]laneRule, len(l.Type.Lanes))
	give(rules, nil, which(f).lanes, f.at, f.name)
	for _, p := range which(f).parts {
		covered := p.covers(l.Type)
		if covered == nil && !slices.ContainsFunc(l.unlike, func(t workload.Type) bool { return p.covers(t) != nil }) {
			p.at.fail("%s has no field %s; %s", f.name, p.path, suggest.Hint(p.path, fieldPaths(l.Type)))
		}
		if covered != nil {
			give(rules, covered, p.lanes, p.at, lanes.Join(f.name, p.path))
		}
	}
	var listed []laneRule // of one element
	for _, inner := range f.fields {
		listed = append(listed, s.laneRules(inner, which)...)
	}
	for i, lane := range l.Type.Lanes {
		if listed != nil && listed[i%len(listed)].expression != nil {
			rules[i] = inElement(listed[i%len(listed)], i/len(listed), len(rules)/len(listed))
		}
		rules[i].expression = s.withEnumerator(rules[i].expression, l.Values[lane.Name])
	}
	return rules
}

// inElement returns a listed field's rule in one of so many elements of an array, through which it counts on.
func inElement(rule laneRule, element, length int) laneRule {
	rule.component += element * rule.components
	rule.components *= length
	return rule
}

// give shares expressions out among the rules at some indices, or among all: one for all of them, or one for each.
func give(rules []laneRule, indices []int, expressions []*expression, at *node, name string) {
	count := len(rules)
	if indices != nil {
		count = len(indices)
	}
	if len(expressions) > 1 && len(expressions) != count {
		at.fail("%s has %d components, and is given %d", name, count, len(expressions))
	}
	for k := 0; k < count && len(expressions) > 0; k++ {
		i := k
		if indices != nil {
			i = indices[k]
		}
		rules[i] = laneRule{expression: expressions[k%len(expressions)], component: k, components: count}
	}
}

// covers returns the indices of the lanes that lie under the part's path. That may leave out an array's index.
func (p part) covers(t workload.Type) []int {
	var indices []int
	path := lanes.Steps(p.path)
	for i, lane := range t.Lanes {
		rest := path
		for _, step := range lanes.Steps(lane.Name) {
			if len(rest) > 0 && rest[0] == step {
				rest = rest[1:]
			} else if len(rest) == 0 || !lanes.IsIndex(step) || lanes.IsIndex(rest[0]) {
				break
			}
		}
		if len(rest) == 0 {
			indices = append(indices, i)
		}
	}
	return indices
}

// fieldPaths returns the paths of a type's fields, without indices.
func fieldPaths(t workload.Type) []string {
	var paths []string
	for _, lane := range t.Lanes {
		var path string
		for _, step := range slices.DeleteFunc(lanes.Steps(lane.Name), lanes.IsIndex) {
			path = lanes.Join(path, step)
			paths = append(paths, path)
		}
	}
	return distinct(paths, func(path string) string { return path })
}

// withEnumerator returns the number of the enumerator that an expression names,
// by itself or as a parameter's value, and any other expression as it is.
func (s scope) withEnumerator(e *expression, values []ctype.Value) *expression {
	if e == nil {
		return nil
	}
	name := cdecl.Unqualified(cmp.Or(s.c.Params.Get(e.Text), e.Text))
	for _, v := range values {
		if v.Name == name {
			return parseText(e.at, strconv.FormatInt(v.Number, 10))
		}
	}
	return e
}
