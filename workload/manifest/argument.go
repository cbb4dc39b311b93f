package manifest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

const roleLocal workload.Role = "local"

// field is a name with a type and contents: an argument, or a field of a struct.
type field struct {
	at     *node
	name   string
	typ    *template // nil for a struct
	fields []*field

	value, fill, expect contents
}

// contents says what numbers are: a file, or one expression for all lanes, or one for each. A nil expression is random.
type contents struct {
	file  *template
	lanes []*expression
}

func (c contents) given() bool { return c.file != nil || c.lanes != nil }

// argument is a scalar, a buffer, or local memory.
type argument struct {
	field
	count     *expression // nil for a scalar
	role      workload.Role
	tolerance *workload.Tolerance
	summed    bool
	partial   bool
	symbol    string
}

func (a *argument) buffer() bool { return a.count != nil && a.role != roleLocal }

var fieldKeys = []string{"name", "type", "value", "fill", "expect"}

func readField(n *node) field {
	if n.get("name") == nil || n.get("type") == nil {
		n.fail("each item under %s needs a name and a type", n.key)
	}
	f := field{at: n, name: identifier(n, n.get("name").scalar()),
		value: readContents(n.get("value")), fill: readContents(n.get("fill")), expect: readContents(n.get("expect"))}
	if typ := n.get("type"); !typ.isList || len(typ.children) == 1 && !typ.children[0].isMap {
		f.typ = parseTemplate(typ)
		return f
	}
	for _, item := range n.get("type").list() {
		inner := readField(item.only(fieldKeys...))
		if inner.fill.file != nil || inner.expect.file != nil {
			item.fail("a file holds whole elements, so it belongs to %s and not to its field %s", f.name, inner.name)
		} else if slices.ContainsFunc(f.fields, func(other *field) bool { return other.name == inner.name }) {
			item.fail("there are two fields named %s", inner.name)
		}
		f.fields = append(f.fields, &inner)
	}
	if f.fields == nil {
		n.fail("the type of %s has no fields", f.name)
	}
	return f
}

func readContents(n *node) (c contents) {
	for _, item := range n.list() {
		switch text := item.scalar(); {
		case slices.Contains([]string{".npy", ".bin"}, strings.ToLower(filepath.Ext(text))) && len(n.list()) == 1 && n.key != "value":
			c.file = parseTemplate(item)
		case text == "random" && n.key == "fill":
			c.lanes = append(c.lanes, nil)
		default:
			c.lanes = append(c.lanes, parseText(item, cmp.Or(yamlNumbers[strings.ToLower(text)], text)))
		}
	}
	return c
}

var yamlNumbers = map[string]string{".inf": "inf", "-.inf": "-inf", ".nan": "nan"}

// has reports whether the field, or any within it, has the contents that which picks.
func (f *field) has(which func(*field) contents) bool {
	return which(f).given() || slices.ContainsFunc(f.fields, func(inner *field) bool { return inner.has(which) })
}

func valueOf(f *field) contents  { return f.value }
func fillOf(f *field) contents   { return f.fill }
func expectOf(f *field) contents { return f.expect }

// names returns all that the field's type and contents mention.
func (f *field) names() []string {
	names := f.typ.names()
	for _, c := range []contents{f.value, f.fill, f.expect} {
		names = append(names, c.file.names()...)
		for _, e := range c.lanes {
			if e != nil {
				names = append(names, e.Names...)
			}
		}
	}
	for _, inner := range f.fields {
		names = append(names, inner.names()...)
	}
	return names
}

func readArgument(n *node) *argument {
	bufferKeys := []string{"role", "tolerance", "compare", "partial", "symbol"}
	n.only(slices.Concat(fieldKeys, bufferKeys, []string{"count"})...)
	a := &argument{field: readField(n), count: parseExpression(n.get("count")), symbol: n.get("symbol").scalar()}
	filled, expected := a.has(fillOf), a.has(expectOf)
	if a.count == nil && a.symbol != "" && a.has(valueOf) {
		n.fail("a symbol takes a buffer, so give %s `count: 1` and a fill in place of its value", a.name)
	} else if a.count == nil {
		if filled || expected || slices.ContainsFunc(bufferKeys, func(key string) bool { return n.get(key) != nil }) {
			n.fail("%s needs a count, to be a buffer; a scalar has only a type and a value", a.name)
		} else if !a.has(valueOf) {
			a.value.lanes = []*expression{parseText(n, a.name)}
		}
		return a
	}
	usual := workload.In
	if expected {
		usual = map[bool]workload.Role{false: workload.Out, true: workload.InOut}[filled]
	}
	a.role = workload.Role(oneOf(n.get("role"), string(usual), "in", "out", "inout", "scratch", "local"))
	a.summed = oneOf(n.get("compare"), "elements", "elements", "sum") == "sum"
	a.partial = slices.Contains([]string{"true", "yes"}, oneOf(n.get("partial"), "false", "true", "false", "yes", "no"))
	a.tolerance = readTolerance(n.get("tolerance"))
	switch output := a.role == workload.Out || a.role == workload.InOut; {
	case a.has(valueOf):
		n.fail("%s has a count, so it is a buffer, and takes a fill and not a value", a.name)
	case !output && (expected || a.summed || a.partial || a.tolerance != nil):
		n.fail("%s has the role %s, and only out and inout take expect, tolerance, compare or partial", a.name, a.role)
	case a.role == roleLocal && (filled || a.symbol != ""):
		n.fail("%s is local memory, which takes no fill and no symbol", a.name)
	}
	for part := range strings.SplitSeq(cmp.Or(a.symbol, "none"), "::") {
		identifier(n, part)
	}
	return a
}

func oneOf(n *node, otherwise string, valid ...string) string {
	word := cmp.Or(strings.ToLower(n.scalar()), otherwise)
	if !slices.Contains(valid, word) {
		n.fail("%s cannot be %q; %s", n.key, n.scalar(), suggest.Hint(word, valid))
	}
	return word
}

func readTolerance(n *node) *workload.Tolerance {
	number := func(n *node) float64 {
		x, err := strconv.ParseFloat(cmp.Or(n.scalar(), "0"), 64)
		if err != nil || !(x >= 0 && x < 1e300) {
			n.fail("%s must be a number, not negative, such as 1e-5", n.key)
		}
		return x
	}
	switch {
	case n == nil:
		return nil
	case n.isMap:
		return &workload.Tolerance{Abs: number(n.only("abs", "rel").get("abs")), Rel: number(n.get("rel"))}
	}
	return &workload.Tolerance{Abs: number(n), Rel: number(n)}
}

// layout returns a field's type as the API's compiler lays it out, and its alignment.
func (s scope) layout(f *field) (t workload.Type, alignment int64) {
	if f.typ != nil {
		name := s.expand(f.typ)
		t, ok := workload.ParseType(name, s.api)
		if !ok {
			f.at.get("type").fail("there is no type %q; %s", name, suggest.Hint(name, strings.Fields("char uchar short ushort int uint long ulong float double float2 float3 float4")))
		}
		switch lanes := len(t.Lanes); {
		case s.api == backend.OpenCL:
			return t, t.Stride
		case lanes == 2 || lanes == 4:
			return t, min(t.Stride, 16)
		}
		return t, t.Lanes[0].Kind.Bytes()
	}
	var names []string
	for _, inner := range f.fields {
		part, partAlignment := s.layout(inner)
		offset := backend.CeilDiv(t.Stride, partAlignment) * partAlignment
		for _, lane := range part.Lanes {
			t.Lanes = append(t.Lanes, workload.Lane{Name: strings.TrimSuffix(inner.name+"."+lane.Name, "."), Kind: lane.Kind, Offset: offset + lane.Offset})
		}
		t.Stride, alignment, names = offset+part.Stride, max(alignment, partAlignment), append(names, part.Name)
	}
	t.Name, t.Stride = "{"+strings.Join(names, ", ")+"}", backend.CeilDiv(t.Stride, alignment)*alignment
	return t, alignment
}

// laneRule is the expression of one lane, nil if it has none, and which component of its vector that lane is.
type laneRule struct {
	*expression
	component int
}

// laneRules returns a rule for each lane of a field.
func (s scope) laneRules(f *field, which func(*field) contents) (rules []laneRule) {
	for _, inner := range f.fields {
		rules = append(rules, s.laneRules(inner, which)...)
	}
	own := which(f).lanes
	if f.typ != nil {
		t, _ := s.layout(f)
		rules = make([]laneRule, len(t.Lanes))
	}
	if len(own) > 1 && len(own) != len(rules) {
		f.at.fail("%s has %d components, and is given %d", f.name, len(rules), len(own))
	}
	for i := range rules {
		if rules[i].expression == nil && len(own) > 0 {
			rules[i] = laneRule{own[i%len(own)], i}
		}
	}
	return rules
}
