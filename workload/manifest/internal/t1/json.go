package t1

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

const maxDepth = 16

// node is a JSON value and its place. A nil node is a key that is absent or null.
type node struct {
	file string
	line int
	path string // as in KernelSpecification.Arguments[2].Size
	key  string

	token    json.Token // a string, a json.Number, a bool, nil, or the json.Delim that opens it
	children []*node
	read     bool // the reader has asked for it, so it is not ignored
}

// decoder turns one file's JSON into nodes.
type decoder struct {
	*json.Decoder
	file, text    string
	line, counted int // the line that holds the byte before which lines have been counted
}

func parseJSON(file, text string) *node {
	d := &decoder{Decoder: json.NewDecoder(strings.NewReader(text)), file: file, text: text, line: 1}
	d.UseNumber()
	// The decoder's own errors count their offsets from the last token.
	var whole json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &whole)); ok {
		abort.Fail("%s:%d: it is not valid JSON: %v", file, d.lineAt(syntax.Offset-1), syntax)
	}
	return d.value("", "", 0)
}

func (d *decoder) lineAt(offset int64) int {
	end := max(int(offset), d.counted)
	d.line += strings.Count(d.text[d.counted:end], "\n")
	d.counted = end
	return d.line
}

func (d *decoder) next() json.Token {
	token, err := d.Token()
	if err != nil && !errors.Is(err, io.EOF) {
		abort.Fail("%s: %w", d.file, err)
	}
	return token
}

func (d *decoder) value(path, key string, depth int) *node {
	n := &node{file: d.file, path: path, key: key, token: d.next()}
	n.line = d.lineAt(d.InputOffset())
	if _, nests := n.token.(json.Delim); !nests {
		return n
	}
	if depth > maxDepth {
		n.fail("nesting is over the limit of %d levels", maxDepth)
	}
	for d.More() {
		if n.isList() {
			n.children = append(n.children, d.value(fmt.Sprintf("%s[%d]", path, len(n.children)), "", depth+1))
			continue
		}
		key, _ := d.next().(string)
		child := d.value(strings.TrimPrefix(path+"."+key, "."), key, depth+1)
		n.children = append(n.children, child)
	}
	d.next()
	return n
}

// errorf returns an error that starts with the node's file, line and key.
func (n *node) errorf(format string, args ...any) error {
	place := strings.TrimSuffix(fmt.Sprintf("%s:%d: %s", n.file, n.line, n.path), ": ")
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

func (n *node) fail(format string, args ...any) { abort.Fail("%w", n.errorf(format, args...)) }

func (n *node) isList() bool   { return n != nil && n.token == json.Delim('[') }
func (n *node) isObject() bool { return n != nil && n.token == json.Delim('{') }

func (n *node) entries() []*node {
	if n == nil {
		return nil
	}
	if !n.isObject() {
		n.fail("it must hold keys and values")
	}
	return n.children
}

// get returns the value of an object's key. Of two with one name the later counts, as it does for the tuners.
func (n *node) get(key string) *node {
	var found *node
	for _, child := range n.entries() {
		if child.key == key {
			child.read = true
			found = child
		}
	}
	if found == nil || found.token == nil {
		return nil
	}
	return found
}

func (n *node) need(key string) *node {
	child := n.get(key)
	if child == nil {
		n.fail("it needs %s", key)
	}
	return child
}

// list returns a list's items. A single value is a list of one.
func (n *node) list() []*node {
	switch {
	case n == nil:
		return nil
	case n.isList():
		return n.children
	}
	return []*node{n}
}

// text returns a string, or a number or a truth value as Python spells it.
func (n *node) text() string {
	if n == nil {
		return ""
	}
	switch token := n.token.(type) {
	case string:
		if strings.ContainsRune(token, utf8.RuneError) {
			n.fail("%q has a byte that is not UTF-8; save the file as UTF-8", token)
		}
		return token
	case json.Number:
		return token.String()
	case bool:
		return map[bool]string{true: "True", false: "False"}[token]
	}
	n.fail("it must be a string or a number")
	return ""
}

// oneOf returns the valid word that the node has, in any case, or the fallback if there is no node.
func (n *node) oneOf(fallback string, valid ...string) string {
	if n == nil {
		return fallback
	}
	i := slices.IndexFunc(valid, func(word string) bool { return strings.EqualFold(word, n.text()) })
	if i < 0 {
		n.fail("it cannot be %q; %s", n.text(), suggest.Hint(n.text(), valid))
	}
	return valid[i]
}

// saysNothing reports whether a value is null, false or empty.
func (n *node) saysNothing() bool {
	_, nests := n.token.(json.Delim)
	return n.token == nil || n.token == false || n.token == "" || (nests && len(n.children) == 0)
}

// unread returns the keys that say something, and that nothing has asked for.
func (n *node) unread() []*node {
	var keys []*node
	for _, child := range n.children {
		if child.read || n.isList() {
			keys = append(keys, child.unread()...)
		} else if !child.saysNothing() {
			keys = append(keys, child)
		}
	}
	return keys
}

// canonical spells a node without its layout. Fingerprints hold this spelling, so it must not change.
func (n *node) canonical() string {
	if n == nil {
		return ""
	}
	var parts []string
	for _, child := range n.children {
		parts = append(parts, child.canonical())
	}
	if n.isObject() {
		slices.Sort(parts)
	}
	return fmt.Sprintf("%q %q %s", n.key, fmt.Sprint(n.token), parts)
}
