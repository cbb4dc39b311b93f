package t1

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// The steps that an expression may take, by how often it is worked out.
const (
	stepsOnce  = 1_000_000
	stepsOften = 5_000 // for each configuration or element
)

// expression is Python and its place in the file.
type expression struct {
	*python.Expression
	at *node
}

// config is a value for each parameter, in their order.
type config []python.Value

// parse reads an expression that may use the constants, the parameters so far, and some more names.
func (f *file) parse(n *node, more ...string) *expression {
	if n == nil {
		return nil
	}
	parsed, err := python.Parse(n.text())
	if err != nil {
		n.fail("%s: %w", excerpt(n.text()), err)
	}
	for _, name := range parsed.Names {
		if !f.isParam(name) && f.constants[name] == nil && !slices.Contains(more, name) {
			known := slices.Concat(slices.Sorted(maps.Keys(f.paramIndex)), slices.Sorted(maps.Keys(f.constants)), more)
			n.fail("%s: there is no name %q%s", excerpt(parsed.Text), name, hint(name, known))
		}
	}
	return &expression{Expression: parsed, at: n}
}

func hint(name string, known []string) string {
	if len(known) == 0 {
		return ""
	}
	return "; " + suggest.Hint(name, known)
}

// excerpt quotes the start of an expression.
func excerpt(text string) string {
	const most = 100
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		letters = append(letters[:most], '…')
	}
	return "`" + string(letters) + "`"
}

func (f *file) isParam(name string) bool {
	_, found := f.paramIndex[name]
	return found
}

// varies reports whether an expression mentions a parameter.
func (f *file) varies(e *expression) bool { return e != nil && slices.ContainsFunc(e.Names, f.isParam) }

// readConstants takes the names that expressions have beside the parameters.
func (f *file) readConstants() {
	f.constants = map[string]python.Value{}
	if f.kernelTuner {
		for axis, side := range []int64{256, 1, 1} {
			f.constants[blockNames[axis]] = side
		}
		return
	}
	for _, entry := range f.root.get("BenchmarkConfig").entries() {
		if entry.token != nil && entry.children == nil && !slices.Contains(f.settings, entry.key) {
			f.constants[entry.key] = f.literal(f.root.get("BenchmarkConfig").get(entry.key))
			f.settings = append(f.settings, entry.key)
		}
	}
}

// literal returns a JSON value as Python reads it.
func (f *file) literal(n *node) python.Value {
	if text, isString := n.token.(string); isString {
		return text
	}
	return f.once(f.parse(n))
}

// lists gives each parameter's name all of its values.
func (f *file) lists(name string) python.Value {
	if i, ok := f.paramIndex[name]; ok {
		return python.List(f.params[i].values)
	}
	return f.constants[name]
}

// once works out an expression that is the same in every configuration.
func (f *file) once(e *expression) python.Value {
	v, err := e.Eval(f.lists, stepsOnce)
	if err != nil {
		e.at.fail("%s: %w", excerpt(e.Text), err)
	}
	return v
}

// in works out an expression in a configuration.
func (f *file) in(c config, e *expression) (python.Value, error) {
	lookup := func(name string) python.Value {
		if i, ok := f.paramIndex[name]; ok {
			return c[i]
		}
		return f.constants[name]
	}
	return e.Eval(lookup, stepsOften)
}

// placed adds an expression's place, and the values that it saw, to an error.
func (f *file) placed(c config, e *expression, err error) error {
	var seen []string
	for _, name := range e.Names {
		if i, ok := f.paramIndex[name]; ok {
			seen = append(seen, name+"="+macroText(c[i]))
		}
	}
	if seen == nil {
		return e.at.errorf("%s: %w", excerpt(e.Text), err)
	}
	return e.at.errorf("%s: %w (at %s)", excerpt(e.Text), err, strings.Join(seen, " "))
}

// whole works out a number of at least least. Where that fails for only some configurations, those are skipped.
func (f *file) whole(c config, e *expression, least int64) int64 {
	v, err := f.in(c, e)
	n, ok := python.Whole(v)
	if err == nil && (!ok || n < least) {
		err = fmt.Errorf("it is %s, and must be a whole number of at least %d", python.Text(v), least)
	}
	switch {
	case err == nil:
	case f.varies(e):
		abort.Fail("%w: %w", workload.ErrUnsupported, f.placed(c, e, err))
	default:
		abort.Fail("%w", f.placed(c, e, err))
	}
	return n
}

// amount is a size or a scalar. Its expression sees each parameter as the list
// of its values, as in max(width), or, if that makes no number, as its present one.
type amount struct {
	*expression
	fixed python.Value // nil if it depends on the configuration
}

func (f *file) readAmount(n *node) amount {
	a := amount{expression: f.parse(n)}
	if n == nil {
		return a
	}
	v, err := a.Eval(f.lists, stepsOnce)
	if _, isNumber := python.Real(v); isNumber {
		a.fixed = v
	} else if !f.varies(a.expression) {
		n.fail("%s: %w", excerpt(a.Text), cmp.Or(err, errors.New("it is not a number")))
	}
	return a
}

func (f *file) valueOf(c config, a amount) python.Value {
	if a.fixed != nil {
		return a.fixed
	}
	v, err := f.in(c, a.expression)
	if err != nil {
		abort.Fail("%w", f.placed(c, a.expression, err))
	}
	return v
}

// countOf works out an amount of at least least. A fraction is cut off, as Kernel Tuner does.
func (f *file) countOf(c config, a amount, least int64) int64 {
	v := f.valueOf(c, a)
	if x, isReal := v.(float64); isReal {
		v = math.Trunc(x)
	}
	n, ok := python.Whole(v)
	if !ok || n < least {
		a.at.fail("it is %s, and must be a whole number of at least %d", python.Text(v), least)
	}
	return n
}
