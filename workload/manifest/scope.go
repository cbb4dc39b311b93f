package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// expression is a formula and its place in the manifest.
type expression struct {
	*formula.Formula
	at *node
}

func parseExpression(n *node) *expression {
	if n == nil {
		return nil
	}
	return parseText(n, n.scalar())
}

func parseText(at *node, text string) *expression {
	f, err := formula.Parse(text)
	if err != nil {
		at.fail("%s: %v", at.key, err)
	}
	return &expression{f, at}
}

func parseExpressions(n *node) (all []*expression) {
	for _, item := range n.list() {
		all = append(all, parseExpression(item))
	}
	return all
}

// template is text in which each {expression} is replaced for each case.
type template struct {
	text  string
	parts map[string]*expression // by placeholder
}

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

func parseTemplate(n *node) *template {
	t := &template{text: strings.ReplaceAll(n.scalar(), "\n", " "), parts: map[string]*expression{}}
	for _, part := range placeholder.FindAllString(t.text, -1) {
		// A list or a statement in braces is C's.
		if inner := part[1 : len(part)-1]; len(csource.Split(strings.NewReplacer("<", "", ">", "").Replace(inner))) == 1 && !strings.Contains(inner, ";") {
			t.parts[part] = parseText(n, inner)
		}
	}
	return t
}

func (t *template) names() (names []string) {
	if t != nil {
		for _, e := range t.parts {
			names = append(names, e.Names...)
		}
	}
	return names
}

// scope gives names their values in one case, through one API.
type scope struct {
	*variant
	c         workload.Case
	api       backend.API
	pass      int64
	resolving []string // the defines and scalars being evaluated, which cannot stand for themselves
}

func (v *variant) scope(c workload.Case, api backend.API) scope {
	return scope{variant: v, c: c, api: api}
}

// within runs work, and adds an expression's place and the case to its failure.
func (s scope) within(e *expression, work func()) {
	if err := abort.Try(work); err != nil && strings.HasPrefix(err.Error(), e.at.file+":") {
		abort.Fail("%w", err) // from another expression, which has said where it is
	} else if err != nil {
		where := strings.Join(strings.Fields(fmt.Sprintf("size %s %s local %s", s.c.Size, s.c.Params, s.c.Local)), " ")
		e.at.fail("%s: %s: %v (at %s)", e.at.key, e.Text, err, where)
	}
}

// constant evaluates an expression that sees no buffer.
func constant[T any](s scope, e *expression, evaluate func(formula.Value) T) (result T) {
	s.within(e, func() { result = evaluate(e.Compile(formula.Scope{Lookup: s.lookup})) })
	return result
}

func (s scope) real(e *expression) float64 {
	if e == nil {
		return 0
	}
	return constant(s, e, func(v formula.Value) float64 { return v.Number()(new(formula.State)) })
}

// whole evaluates an expression that must be a whole number, and no less than least.
func (s scope) whole(e *expression, least int64) int64 {
	return constant(s, e, func(v formula.Value) int64 {
		n := v.Exactly()(new(formula.State))
		if n < least {
			abort.Fail("it is %d, and must be at least %d", n, least)
		}
		return n
	})
}

func (s scope) dims(all []*expression) (dims backend.Dims) {
	for _, e := range all {
		dims = append(dims, s.whole(e, 1))
	}
	return dims
}

func (s scope) expand(t *template) string {
	if len(t.parts) == 0 {
		return t.text
	}
	return placeholder.ReplaceAllStringFunc(t.text, func(part string) string {
		if e := t.parts[part]; e != nil {
			return constant(s, e, formula.Value.String)
		}
		return part
	})
}

var localNames = []string{"local_x", "local_y", "local_z"}

func (s scope) lookup(path []string, index func(*formula.State) int64) (formula.Value, error) {
	name := path[0]
	if index == nil && len(path) == 1 {
		if axis := slices.Index(s.axes, name); axis >= 0 {
			return formula.Int(s.c.Size[axis]), nil
		} else if value := s.c.Params.Get(name); value != "" {
			return s.macroValue(name, value), nil
		} else if axis := slices.Index(localNames, strings.ToLower(name)); axis >= 0 {
			return formula.Int(s.c.Local.At(axis)), nil
		} else if name == "pass" {
			return formula.Int(s.pass), nil
		}
		for _, d := range slices.Concat(s.defines[s.api], s.defines[""]) {
			if d.name == name && !slices.Contains(s.resolving, name) {
				return s.macroValue(name, s.resolve(name).expand(d.value)), nil
			}
		}
	}
	switch arg := s.argument(name); {
	case arg == nil:
		return formula.Value{}, fmt.Errorf("there is no name %q; %s", name, suggest.Hint(name, s.names()))
	case arg.count != nil:
		return formula.Value{}, fmt.Errorf("%s is a buffer, which only fill and expect can read, as %s[i]", name, name)
	case index != nil:
		return formula.Value{}, fmt.Errorf("%s is a scalar, and takes no index", name)
	case slices.Contains(s.resolving, "scalar "+name):
		return formula.Value{}, fmt.Errorf("%s depends on itself", name)
	default:
		t, packed := s.scalar(arg)
		return readLane(t, path, -1, func(*formula.State) []byte { return packed })
	}
}

// maxIndirection bounds chains of names, each of which could double the work.
const maxIndirection = 6

func (s scope) resolve(name string) scope {
	if s.resolving = append(slices.Clip(s.resolving), name); len(s.resolving) > maxIndirection {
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
	if f, err := formula.Parse(text); err == nil && !slices.Contains(s.resolving, name) {
		_ = abort.Try(func() { value = f.Compile(formula.Scope{Lookup: s.resolve(name).lookup}) }) // else it stays a text
	}
	return value
}

func (s scope) names() []string {
	names := slices.Concat(s.axes, localNames)
	for _, p := range s.c.Params {
		names = append(names, p.Name)
	}
	for _, d := range slices.Concat(s.defines[s.api], s.defines[""]) {
		names = append(names, d.name)
	}
	for _, arg := range s.args {
		names = append(names, arg.name)
	}
	return names
}
