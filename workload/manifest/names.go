package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// maxIndirection bounds chains of names.
const maxIndirection = 6

// scalarPrefix tells a scalar that is being resolved from a define of the same name.
const scalarPrefix = "scalar "

var localNames = []string{"local_x", "local_y", "local_z"}

// lookup gives a name its value, as [formula.Scope] asks.
func (s scope) lookup(path []string, index formula.Index) (formula.Value, error) {
	name := path[0]
	if index == nil && len(path) == 1 {
		if value, ok := s.plainValue(name); ok {
			return value, nil
		}
	}
	arg := s.argument(name)
	switch {
	case arg == nil:
		return formula.Value{}, fmt.Errorf("there is no name %q; %s", name, suggest.Hint(name, s.names()))
	case !arg.isScalar():
		return formula.Value{}, fmt.Errorf("%s is a buffer, which only fill and expect can read, as %[1]s[i]", name)
	case index != nil:
		return formula.Value{}, fmt.Errorf("%s is a scalar, and takes no index", name)
	case s.isResolving(scalarPrefix + name):
		return formula.Value{}, fmt.Errorf("%s depends on itself", name)
	}
	return s.scalarLane(arg, path, noComponent)
}

// plainValue returns the value of a size, a parameter, a local size, pass or a define.
func (s scope) plainValue(name string) (formula.Value, bool) {
	type answer struct {
		value formula.Value
		found bool
	}
	a := remembered(s, name, func() answer {
		value, found := s.findPlainValue(name)
		return answer{value: value, found: found}
	})
	return a.value, a.found
}

func (s scope) findPlainValue(name string) (formula.Value, bool) {
	if axis := slices.Index(s.axes, name); axis >= 0 {
		return formula.Int(s.c.Size[axis]), true
	}
	if text := s.c.Params.Get(name); text != "" {
		return s.macroValue(name, text), true
	}
	if axis := slices.Index(localNames, strings.ToLower(name)); axis >= 0 {
		return formula.Int(s.c.Local.At(axis)), true
	}
	if name == "pass" || slices.Contains(s.counters, name) {
		s.memo.passReads++
		return formula.Int(s.turn.passNamed(name)), true
	}
	for _, d := range s.visibleDefines() {
		if d.name == name && !s.isResolving(name) {
			return s.macroValue(name, s.resolve(name).expand(d.value)), true
		}
	}
	return formula.Value{}, false
}

// visibleDefines returns the API's own defines, and then the shared ones that they may hide.
func (s scope) visibleDefines() []define {
	return slices.Concat(s.target.defines, s.defines)
}

func (s scope) scalarLane(arg *argument, path []string, component int) (formula.Value, error) {
	t, packed := s.scalar(arg)
	return readLane(t, path, component, func(*formula.State) []byte { return packed })
}

// isResolving reports whether a name is being worked out, and so cannot stand for itself.
func (s scope) isResolving(name string) bool {
	found := slices.Contains(s.resolving, name)
	if found {
		s.memo.circles++
	}
	return found
}

// resolve returns the scope in which the value of a name is worked out.
func (s scope) resolve(name string) scope {
	s.resolving = append(slices.Clip(s.resolving), name)
	if len(s.resolving) > maxIndirection {
		abort.Fail("names that stand for names are over the limit of %d deep", maxIndirection)
	}
	return s
}

// macroValue reads a macro as a number, else as an expression, else as a text.
func (s scope) macroValue(name, text string) formula.Value {
	if n, err := strconv.ParseInt(strings.TrimRight(text, "uUlL"), 0, 64); err == nil {
		return formula.Int(n)
	}
	value := formula.Value{Text: text}
	f, err := formula.Parse(text)
	if err != nil || s.isResolving(name) {
		return value
	}
	_ = abort.Try(func() { value = f.Compile(formula.Scope{Lookup: s.resolve(name).lookup}) }) // else it stays a text
	return folded(value)
}

// folded works a constant out once, and not for each mention and each element.
// One that fails, as a division by zero does, stays as it is, for it may never be needed.
func folded(value formula.Value) formula.Value {
	_ = abort.Try(func() {
		switch {
		case value.Int != nil:
			value = formula.Int(value.Int(new(formula.State)))
		case value.Real != nil:
			value = formula.Real(value.Real(new(formula.State)))
		}
	})
	return value
}

// names returns what a misspelt name may have meant.
func (s scope) names() []string {
	names := slices.Concat(s.axes, localNames, s.counters)
	for _, p := range s.c.Params {
		names = append(names, p.Name)
	}
	for _, d := range s.visibleDefines() {
		names = append(names, d.name)
	}
	return append(names, s.argumentNames()...)
}
