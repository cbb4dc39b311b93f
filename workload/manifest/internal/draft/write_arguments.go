package draft

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/infer"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/poly"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/trace"
)

// entry is an item of the manifest's args.
type entry struct {
	name, keys, note string
	*argument
}

// listArguments lists each buffer, and each scalar that is the same in all passes, in the order of their first use.
func (w *writer) listArguments() {
	add := func(e entry) {
		if !slices.ContainsFunc(w.entries, func(other entry) bool { return other.name == e.name }) {
			w.entries = append(w.entries, e)
		}
	}
	for _, k := range w.kernels() {
		for _, a := range k.args {
			switch {
			case a == nil:
			case a.buffer != nil:
				add(w.bufferEntry(a.buffer))
			case !a.changes():
				add(w.scalarEntry(k, a))
			}
		}
	}
	for _, b := range w.buffers {
		add(w.bufferEntry(b))
	}
}

// changes reports whether a scalar depends on the pass of a loop.
func (a *argument) changes() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(a.fields)), func(p poly.Poly) bool { return p.Has(poly.Counter) })
}

// argumentList returns the items of a kernel's own args.
func (w *writer) argumentList(k *kernel) []string {
	var items []string
	for _, a := range k.args {
		switch {
		case a == nil:
		case a.buffer != nil:
			items = append(items, quote(a.buffer.name))
		default:
			items = append(items, w.scalarItem(w.scalarEntry(k, a)))
		}
	}
	for _, r := range k.outside(trace.Dynamic) {
		if k.param(r.Name) < 0 {
			items = append(items, quote(k.regions[r.Name].name))
		}
	}
	return items
}

// scalarItem returns a scalar's name, or all of it if the manifest's args do not have it so.
func (w *writer) scalarItem(e entry) string {
	if slices.ContainsFunc(w.entries, func(other entry) bool { return other.name == e.name && other.keys == e.keys }) {
		return quote(e.name)
	}
	return fmt.Sprintf("{name: %s, %s}", quote(e.name), e.keys)
}

// passedByDefault returns what a kernel is given if it has no args of its own.
func (w *writer) passedByDefault(k *kernel) []string {
	var names []string
	for _, e := range w.entries {
		isLast := e.buffer != nil && e.buffer.symbol != "" && k.source.language.Symbols && e.buffer.of.source == k.source
		if !isLast {
			names = append(names, quote(e.name))
		}
	}
	return names
}

func (w *writer) scalarEntry(k *kernel, a *argument) entry {
	e := entry{name: a.name, argument: a}
	value := a.fields[""]
	if symbol := value.Atom(); symbol != nil && strings.HasPrefix(symbol.Name, a.name+"_") {
		e.name = symbol.Name
	}
	for slices.ContainsFunc(w.buffers, func(b *buffer) bool { return b.name == e.name }) {
		e.name += "_value"
	}
	text, note := w.spellValues(k, a.typ, a.fields)
	typ, doubt := w.spellTypeOf(a.of, a.typ)
	if a.text != "" {
		text, note = a.text, "as the twin's macro"
	}
	e.keys = fmt.Sprintf("type: %s, value: %s", typ, text)
	e.note = cmp.Or(doubt, note)
	return e
}

// spellValues returns the value of a number, or those of a struct's fields.
func (w *writer) spellValues(k *kernel, typ cdecl.Type, fields map[string]poly.Poly) (text, note string) {
	if value, isNumber := fields[""]; isNumber {
		return w.spellValue(k, value)
	}
	if len(fields) == 0 {
		return "1", "any value, for each of its numbers"
	}
	var items []string
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		text, _ := w.spellValue(k, fields[path])
		items = append(items, path+": "+text)
	}
	if len(fields) < trace.Members(typ) || isUndeclared(typ) {
		items, note = append(items, `"*": 1`), "any value for the rest"
	}
	return "{" + strings.Join(items, ", ") + "}", note
}

func (w *writer) spellValue(k *kernel, value poly.Poly) (text, note string) {
	symbol := value.Atom()
	if symbol == nil || symbol.Kind != poly.Symbol {
		return w.expression(k, value), ""
	}
	if p, isPinned := w.pinned[symbol.Name]; isPinned {
		return fmt.Sprint(p.value), fmt.Sprintf("the source fixes %s at this", p.macro)
	}
	if solved, ok := w.Values[symbol.Name]; ok {
		return w.expression(k, value), solved.Why
	}
	if literal := w.reals[symbol.Name]; literal != "" {
		return literal, "as in the host code"
	}
	return w.anyReal(symbol.Name), "any value"
}

// realNames give a value to the real scalars whose names say what they are.
var realNames = []struct {
	pattern *regexp.Regexp
	value   string
}{
	{regexp.MustCompile(`(?i)^(lo|low\w*|\w*min|min\w*)$`), "0"},
	{regexp.MustCompile(`(?i)^(hi|high\w*|\w*max|max\w*)$`), "1"},
	{regexp.MustCompile(`(?i)^(dt|delta_?t\w*|time_?step|\w*eps\w*|tol\w*|soften\w*)$`), "0.01"},
	{regexp.MustCompile(`(?i)(thresh|prob|rate)`), "0.5"},
}

// anyReal returns a value for a real scalar. Each gets another, so that one taken for another shows.
func (w *writer) anyReal(name string) string {
	for _, known := range realNames {
		if known.pattern.MatchString(name) {
			return known.value
		}
	}
	values := []string{"1.5", "0.75", "1.25", "0.625", "1.125", "0.875", "1.375"}
	reals := slices.DeleteFunc(slices.Clone(w.symbols), func(s infer.Symbol) bool { return !s.Real })
	at := slices.IndexFunc(reals, func(s infer.Symbol) bool { return s.Name == name })
	return values[max(at, 0)%len(values)]
}

// spellTypeOf returns a type of a kernel's, and what must be asked about it.
func (w *writer) spellTypeOf(k *kernel, t cdecl.Type) (text, doubt string) {
	switch {
	case t.Pointers > 0:
		doubt = ToDo + "a buffer of pointers cannot be filled; wrap the kernel in one that takes plain buffers"
	case t.Name == "":
		doubt = ToDo + "give the type of its elements"
	case k.source.isUndefined(t):
		return quote("{" + t.Name + "}"), ""
	case pointerIn(t, 0) != "":
		if fields, ok := k.source.listFields(t); ok {
			return fields, fmt.Sprintf("%s, whose pointers no kernel uses", t.Name)
		}
		doubt = fmt.Sprintf("%sits field %s is a pointer, which cannot be filled; wrap the kernel in one that takes "+
			"plain buffers", ToDo, pointerIn(t, 0))
	}
	return quote(spellType(t)), doubt
}

func (w *writer) bufferEntry(b *buffer) entry {
	c := w.Buffers[b.name]
	typ, doubt := w.spellTypeOf(b.of, b.typ)
	keys := []string{"type: " + typ}
	note := c.Why
	if c.Doubt != "" {
		note = ToDo + c.Doubt
	}
	if !b.image {
		keys = append(keys, "count: "+quote(w.spell(c.Count)))
	}
	switch {
	case b.local:
		keys = append(keys, "role: local")
	case generatorType.MatchString(b.typ.Name):
		keys = append(keys, "role: scratch")
		note = w.generatorNote()
	case b.cleared != "":
		keys = append(keys, "role: scratch", "fill: "+b.cleared)
	case b.fields != nil:
		fill, why := w.spellValues(b.of, b.typ, b.fields)
		keys, note = append(keys, "role: in", "fill: "+fill), why
	default:
		keys = append(keys, contentKeys(b, c)...)
	}
	if b.image {
		keys = append(keys, "image: "+w.spellImage(b, c.Shape))
	}
	if b.symbol != "" {
		keys = append(keys, "symbol: "+quote(b.symbol))
	}
	return entry{name: b.name, keys: strings.Join(keys, ", "), note: cmp.Or(doubt, note), argument: &argument{buffer: b}}
}

func (w *writer) generatorNote() string {
	seeds := func(k *kernel) bool {
		return slices.ContainsFunc(k.Body, func(t cdecl.Token) bool { return t.Text == "curand_init" })
	}
	if slices.ContainsFunc(w.kernels(), seeds) {
		return "a generator's state"
	}
	return ToDo + "add a step that sets this up with curand_init"
}

func contentKeys(b *buffer, c *infer.Contents) []string {
	keys := []string{"role: " + string(c.Role)}
	if fill, whole := c.Fills[""]; whole {
		keys = append(keys, "fill: "+quote(fill))
	} else if len(c.Fills) > 0 {
		items := mapped(slices.Sorted(maps.Keys(c.Fills)), func(path string) string { return path + ": " + quote(c.Fills[path]) })
		keys = append(keys, "fill: {"+strings.Join(items, ", ")+"}")
	}
	if c.Partial {
		keys = append(keys, "partial: true")
	}
	if c.Unordered {
		keys = append(keys, "compare: unordered")
	}
	if c.Atomic && c.Role != workload.In {
		tolerance := "1e-3"
		if strings.HasPrefix(b.typ.Name, "double") {
			tolerance = "1e-9"
		}
		keys = append(keys, "tolerance: {rel: "+tolerance+"}")
	}
	return keys
}
