package manifest

import (
	"cmp"
	"slices"
	"strings"
)

// field is a name with a type and contents: an argument, or a field of a struct.
type field struct {
	at     *node
	name   string
	typ    *template // nil for a struct
	fields []*field

	value, fill, expect contents
}

// contents says what numbers are: a file, or one expression for all lanes, or one for each.
// A nil expression is random.
type contents struct {
	file  *template
	lanes []*expression
}

func (c contents) given() bool { return c.file != nil || c.lanes != nil }

// These pick one of a field's contents.
func valueOf(f *field) contents  { return f.value }
func fillOf(f *field) contents   { return f.fill }
func expectOf(f *field) contents { return f.expect }

var fieldKeys = []string{"name", "type", "value", "fill", "expect"}

func readField(n *node) field {
	if n.get("name") == nil || n.get("type") == nil {
		n.fail("each item under %s needs a name and a type", n.key)
	}
	name := identifier(n, n.get("name").scalar())
	f := field{
		at:     n,
		name:   name,
		value:  readContents(n.get("value"), name),
		fill:   readContents(n.get("fill"), name),
		expect: readContents(n.get("expect"), name),
	}
	if typ := n.get("type"); isStruct(typ) {
		f.readMembers(typ)
	} else {
		f.typ = parseTemplate(typ)
	}
	return f
}

// isStruct reports whether a type is a list of fields. A list of one name is that name.
func isStruct(typ *node) bool {
	oneName := len(typ.children) == 1 && !typ.children[0].isMap
	return typ.isList && !oneName
}

func (f *field) readMembers(list *node) {
	for _, item := range list.list() {
		item.only(fieldKeys...)
		inner := readField(item)
		if inner.fill.file != nil || inner.expect.file != nil {
			item.fail("a file holds whole elements, so it belongs to %s and not to its field %s", f.name, inner.name)
		}
		if slices.ContainsFunc(f.fields, func(other *field) bool { return other.name == inner.name }) {
			item.fail("there are two fields named %s", inner.name)
		}
		f.fields = append(f.fields, &inner)
	}
	if f.fields == nil {
		f.at.fail("the type of %s has no fields", f.name)
	}
}

// yamlNumbers gives YAML's spellings of what expressions call inf and nan.
var yamlNumbers = map[string]string{".inf": "inf", "-.inf": "-inf", ".nan": "nan"}

func readContents(n *node, owner string) contents {
	var c contents
	items := n.list()
	mayBeFile := len(items) == 1 && n.key != "value"
	for _, item := range items {
		text := item.scalar()
		switch {
		case mayBeFile && isDataFile(text):
			c.file = parseTemplate(item)
			c.file.owner = owner
		case text == "random" && n.key == "fill":
			c.lanes = append(c.lanes, nil)
		default:
			text = cmp.Or(yamlNumbers[strings.ToLower(text)], text)
			c.lanes = append(c.lanes, parseText(item, text))
		}
	}
	return c
}

// has reports whether the field, or any within it, has the contents that which picks.
func (f *field) has(which func(*field) contents) bool {
	return which(f).given() || slices.ContainsFunc(f.fields, func(inner *field) bool { return inner.has(which) })
}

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
