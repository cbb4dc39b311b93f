package manifest

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// componentName stands, unless it has another meaning, for a lane's place among those that share an expression.
const componentName = "j"

// laneScope adds i, j and the arrays so far to the scope's names. A vector that is named whole gives the component.
func (b bufferScope) laneScope(rule laneRule) formula.Scope {
	lookup := func(path []string, index formula.Index, inner []formula.Index) (formula.Value, error) {
		a := access{path: path, inner: inner, component: rule.component}
		if arg := b.argument(path[0]); arg != nil && arg.isBuffer() && index == nil && inner != nil {
			at := slices.Index(path, formula.AnyIndex) // as in p.x[i]
			index, a.inner = inner[0], inner[1:]
			a.path = slices.Delete(slices.Clone(path), at, at+1)
		}
		if index != nil {
			return b.lookupElement(a, index)
		}
		value, err := b.lookupVariable(a)
		if err != nil && slices.Equal(path, []string{componentName}) && rule.components > 1 {
			return formula.Int(int64(rule.component)), nil
		}
		return value, err
	}
	return formula.Scope{LookupWithin: lookup, Sums: true}
}

func (b bufferScope) lookupVariable(a access) (formula.Value, error) {
	name := a.path[0]
	if name == "i" && len(a.path) == 1 {
		return formula.Whole(func(s *formula.State) int64 { return s.I }), nil
	}
	hidden := slices.Contains(b.axes, name) || b.c.Params.Get(name) != ""
	if arg := b.argument(name); arg != nil && arg.isScalar() && !hidden {
		t, packed := b.scalar(arg)
		a.at = func(*formula.State) []byte { return packed }
		return a.read(t, remembered(b.scope, partsKey{arg}, func() *lanes.Part { return lanes.Tree(t) }))
	}
	return b.lookup(a.path, nil)
}

// partsKey is the subject under which the parts of a scalar are remembered.
type partsKey struct{ *argument }

func (b bufferScope) lookupElement(a access, index formula.Index) (formula.Value, error) {
	arg := b.argument(a.path[0])
	if arg == nil && a.path[0] == "expected" && len(a.path) > 1 {
		a.path = a.path[1:]
		name := a.path[0]
		expected := b.expected[name]
		if expected == nil {
			return formula.Value{}, fmt.Errorf("expected.%s needs an earlier buffer %[1]s that has an expect", name)
		}
		return expected.read(a, index)
	}
	if arg == nil || !arg.isBuffer() {
		return b.lookup(a.path, index) // which says what is wrong
	}
	before := b.before[arg.name]
	if before == nil {
		const rule = "a fill reads only earlier buffers, and an output has none unless it has a fill"
		return formula.Value{}, fmt.Errorf("%s has no contents yet: %s", arg.name, rule)
	}
	return before.read(a, index)
}

// read returns a number of the element at an index.
func (a *array) read(way access, index formula.Index) (formula.Value, error) {
	way.at = a.element(way.path[0], index)
	return way.read(a.typ, a.parts())
}
