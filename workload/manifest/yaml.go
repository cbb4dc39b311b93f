package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// The limits on a manifest.
const (
	maxBytes  = 256 << 10
	maxDepth  = 16
	maxColumn = 120    // at which a block's key or dash may stand, which bounds nesting before it is parsed
	maxNodes  = 20_000 // with aliases expanded
)

// node is a piece of YAML. Scalars keep their spelling, so that no "n" turns into false and no 0.10 into 0.1.
// A nil node is a key that is absent or null.
type node struct {
	file string
	line int
	key  string // under which it stands

	isList, isMap bool
	text          string
	children      []*node
}

func (n *node) fail(format string, args ...any) {
	abort.Fail("%s:%d: %s", n.file, n.line, fmt.Sprintf(format, args...))
}

func (n *node) null() bool { return n == nil || !n.isList && !n.isMap && n.text == "" }

// get returns the value of a map's key.
func (n *node) get(key string) *node {
	for _, child := range n.entries() {
		if child.key == key && !child.null() {
			return child
		}
	}
	return nil
}

// entries returns a map's values, which know their keys.
func (n *node) entries() []*node {
	if n.null() {
		return nil
	} else if !n.isMap {
		n.fail("%s must hold keys and values", n.key)
	}
	return n.children
}

// only refuses any key but the given ones.
func (n *node) only(keys ...string) *node {
	for _, child := range n.entries() {
		if !slices.Contains(keys, child.key) {
			child.fail("unknown key %q; %s", child.key, suggest.Hint(child.key, keys))
		}
	}
	return n
}

// list returns a list's items. A single value is a list of one.
func (n *node) list() []*node {
	switch {
	case n.null():
		return nil
	case n.isList:
		return n.children
	}
	return []*node{n}
}

func (n *node) scalar() string {
	switch {
	case n == nil:
		return ""
	case n.isMap && len(n.children) == 1 && n.children[0].null():
		return "{" + n.children[0].key + "}" // a template without quotes
	case n.isList && len(n.children) == 1:
		return n.children[0].scalar()
	case n.isList || n.isMap:
		n.fail("%s must be a single value", n.key)
	}
	return n.text
}

func (n *node) scalars() []string {
	var texts []string
	for _, item := range n.list() {
		if item.null() {
			item.fail("%s has an empty item", n.key)
		}
		texts = append(texts, item.scalar())
	}
	return texts
}

// set replaces or adds a map's entry.
func (n *node) set(entry *node) {
	if i := slices.IndexFunc(n.children, func(child *node) bool { return child.key == entry.key }); i >= 0 {
		n.children[i] = entry
	} else {
		n.children = append(n.children, entry)
	}
}

// overlaid returns a copy of a map with another's entries in place of its own. Maps within them are overlaid too.
func (n *node) overlaid(over *node) *node {
	merged := *n
	merged.children = slices.Clone(n.children)
	for _, entry := range over.entries() {
		if under := n.get(entry.key); under != nil && under.isMap && entry.isMap {
			entry = under.overlaid(entry)
		}
		merged.set(entry)
	}
	return &merged
}

// canonical spells a node without its layout and comments, and without some keys of the outermost map.
func (n *node) canonical(without ...string) string {
	parts := []string{n.key, n.text}
	for _, child := range n.children {
		if !slices.Contains(without, child.key) {
			parts = append(parts, child.canonical())
		}
	}
	return fmt.Sprint(len(parts), parts)
}

// parseYAML reads one document.
func parseYAML(file, text string) *node {
	d := decoder{file: file, anchors: map[string]ast.Node{}}
	tokens, depth := lexer.Tokenize(strings.ReplaceAll(text, "\u00a0", " ")), 0 // as text pasted from a page has
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
		inBlock := depth == 0 && slices.Contains([]token.Type{token.SequenceEntryType, token.MappingKeyType, token.MappingValueType, token.AnchorType, token.TagType}, t.Type)
		if at := (&node{file: file, line: t.Position.Line}); depth > maxDepth || inBlock && t.Position.Column > maxColumn {
			at.fail("nesting is over the limit of %d levels", maxDepth)
		} else if len(tokens) > 3*maxNodes {
			at.fail("it is over the limit of %d values", maxNodes)
		}
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		(&node{file: file, line: syntax.GetToken().Position.Line}).fail("it is not valid YAML: %s (a value with [ ] { } , or : in it may need quotes)", syntax.GetMessage())
	} else if err != nil {
		abort.Fail("%s: it is not valid YAML: %w", file, err)
	}
	var root *node
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		} else if n := d.convert(doc.Body, "a manifest", 0); root == nil {
			root = n
		} else {
			n.fail("a manifest is one document, and a second starts here")
		}
	}
	if root.null() {
		abort.Fail("%s is empty", file)
	}
	return root
}

type decoder struct {
	file    string
	anchors map[string]ast.Node
	nodes   int
}

func (d *decoder) convert(from ast.Node, key string, depth int) *node {
	n := &node{file: d.file, line: from.GetToken().Position.Line, key: key}
	if d.nodes++; d.nodes > maxNodes {
		n.fail("it is over the limit of %d values, with aliases expanded", maxNodes)
	} else if depth > maxDepth {
		n.fail("nesting is over the limit of %d levels", maxDepth)
	}
	switch from := from.(type) {
	case *ast.AnchorNode:
		d.anchors[from.Name.GetToken().Value] = from.Value
		return d.convert(from.Value, key, depth+1)
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if d.anchors[name] == nil {
			n.fail("there is no anchor &%s before here", name)
		}
		return d.convert(d.anchors[name], key, depth+1)
	case *ast.TagNode:
		return d.convert(from.Value, key, depth+1)
	case *ast.SequenceNode:
		n.isList = true
		for _, value := range from.Values {
			if item := d.convert(value, key, depth+1); !n.rejoin(item.text) {
				n.children = append(n.children, item)
			}
		}
	case *ast.MappingNode:
		n.isMap = true
		for _, pair := range from.Values {
			d.addEntry(n, pair, depth)
		}
	case *ast.LiteralNode:
		n.text = strings.TrimSpace(from.Value.Value)
	case *ast.NullNode:
	default:
		n.text = strings.TrimSpace(from.GetToken().Value)
	}
	return n
}

func (d *decoder) addEntry(n *node, pair *ast.MappingValueNode, depth int) {
	key := d.convert(pair.Key, "a key", depth+1)
	value := d.convert(pair.Value, key.scalar(), depth+1)
	switch value.line = key.line; {
	case pair.Key.IsMergeKey():
		for _, source := range value.list() {
			for _, entry := range source.entries() {
				if n.get(entry.key) == nil {
					n.set(entry)
				}
			}
		}
	case !value.null() || !n.rejoin(value.key):
		n.set(value)
	}
}

// rejoin mends a call such as ceildiv(n, 4) that YAML has split at its comma, inside [ ] or { }.
func (n *node) rejoin(rest string) bool {
	if len(n.children) == 0 {
		return false
	}
	last := n.children[len(n.children)-1]
	if rest == "" || strings.Count(last.text, "(") <= strings.Count(last.text, ")") {
		return false
	}
	last.text += ", " + rest
	return true
}
