package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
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

// errorf returns an error that starts with the node's file and line, if it has any.
func (n *node) errorf(format string, args ...any) error {
	if n.file == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s:%d: %s", n.file, n.line, fmt.Sprintf(format, args...))
}

func (n *node) fail(format string, args ...any) {
	abort.Fail("%w", n.errorf(format, args...))
}

func (n *node) null() bool {
	if n == nil {
		return true
	}
	return !n.isList && !n.isMap && n.text == ""
}

// renamed returns a copy that stands under another key.
func (n *node) renamed(key string) *node {
	copied := *n
	copied.key = key
	return &copied
}

// get returns the value of a map's key.
func (n *node) get(key string) *node {
	for _, child := range n.entries() {
		if child.key == key && !child.null() {
			return child
		}
	}
	return nil
}

// has reports whether a map has a key, even with null as its value.
func (n *node) has(key string) bool {
	return slices.ContainsFunc(n.entries(), func(child *node) bool { return child.key == key })
}

// entries returns a map's values, which know their keys.
func (n *node) entries() []*node {
	if n.null() {
		return nil
	}
	if !n.isMap {
		n.fail("%s must hold keys and values", n.key)
	}
	return n.children
}

// only refuses any key but the given ones.
func (n *node) only(keys ...string) {
	for _, child := range n.entries() {
		if !slices.Contains(keys, child.key) {
			child.fail("unknown key %q; %s", child.key, suggest.Hint(child.key, keys))
		}
	}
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

// oneOf returns the node's word, which must be a valid one, or the fallback if there is none.
func (n *node) oneOf(fallback string, valid ...string) string {
	word := cmp.Or(strings.ToLower(n.scalar()), fallback)
	if !slices.Contains(valid, word) {
		n.fail("%s cannot be %q; %s", n.key, n.scalar(), suggest.Hint(word, valid))
	}
	return word
}

// flag returns a truth value, which is false by default.
func (n *node) flag() bool {
	word := n.oneOf("false", "true", "false", "yes", "no")
	return word == "true" || word == "yes"
}

var nameSyntax = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// identifier checks a name that expressions or a compiler will see.
func identifier(at *node, name string) string {
	if !nameSyntax.MatchString(name) {
		at.fail("%q is not a name: use letters, digits and _", name)
	}
	return name
}

// set replaces or adds a map's entry.
func (n *node) set(entry *node) {
	for i, child := range n.children {
		if child.key == entry.key {
			n.children[i] = entry
			return
		}
	}
	n.children = append(n.children, entry)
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
// Fingerprints hold this spelling, so it must not change.
func (n *node) canonical(without ...string) string {
	parts := []string{n.key, n.text}
	for _, child := range n.children {
		if !slices.Contains(without, child.key) {
			parts = append(parts, child.canonical())
		}
	}
	return fmt.Sprint(len(parts), parts)
}
