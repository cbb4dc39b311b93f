package manifest

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// The limits on a manifest.
const (
	maxBytes  = 256 << 10
	maxDepth  = 16
	maxColumn = 120    // at which a block's key or dash may stand, which bounds nesting before it is parsed
	maxNodes  = 20_000 // with aliases expanded
)

// decoder turns one file's YAML into nodes.
type decoder struct {
	file    string
	anchors map[string]ast.Node
	nodes   int // made so far
}

// parseYAML reads one document.
func parseYAML(file, text string) *node {
	d := decoder{file: file, anchors: map[string]ast.Node{}}
	text = strings.ReplaceAll(text, "\u00a0", " ") // as text pasted from a page has
	tokens := lexer.Tokenize(text)
	d.checkLimits(tokens)
	d.checkEncoding(text, tokens)

	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		const hint = "a value with [ ] { } , or : in it may need quotes"
		d.at(syntax.GetToken()).fail("it is not valid YAML: %s (%s)", syntax.GetMessage(), hint)
	}
	if err != nil {
		abort.Fail("%s: it is not valid YAML: %w", file, err)
	}
	return d.document(parsed)
}

// at returns an empty node on a token's line.
func (d *decoder) at(t *token.Token) *node {
	return &node{file: d.file, line: t.Position.Line}
}

// blockOpeners are the tokens at which the parser may go a level deeper without a bracket.
var blockOpeners = []token.Type{
	token.SequenceEntryType, token.MappingKeyType, token.MappingValueType, token.AnchorType, token.TagType,
}

// checkLimits refuses what would take the parser too long.
func (d *decoder) checkLimits(tokens token.Tokens) {
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
		opensBlock := depth == 0 && slices.Contains(blockOpeners, t.Type)
		tooFarRight := opensBlock && t.Position.Column > maxColumn
		if depth > maxDepth || tooFarRight {
			d.at(t).fail("nesting is over the limit of %d levels", maxDepth)
		}
		if len(tokens) > 3*maxNodes {
			d.at(t).fail("it is over the limit of %d values", maxNodes)
		}
	}
}

// checkEncoding refuses bytes that are not UTF-8 in a key or a value. In a comment they do no harm.
func (d *decoder) checkEncoding(text string, tokens token.Tokens) {
	if strings.Contains(strings.TrimRight(text, "\x00"), "\x00") {
		abort.Fail("%s has zero bytes in it, as UTF-16 does; save it as UTF-8", d.file)
	}
	if utf8.ValidString(text) {
		return
	}
	for _, t := range tokens {
		// The lexer has put U+FFFD in the place of each such byte.
		if t.Type != token.CommentType && strings.ContainsRune(t.Value, utf8.RuneError) {
			d.at(t).fail("%q has a byte that is not UTF-8; save the file as UTF-8", strings.TrimSpace(t.Value))
		}
	}
}

// document converts the file's only document.
func (d *decoder) document(parsed *ast.File) *node {
	var root *node
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		n := d.convert(doc.Body, "a manifest", 0)
		if root != nil {
			n.fail("a manifest is one document, and a second starts here")
		}
		root = n
	}
	if root.null() {
		abort.Fail("%s is empty", d.file)
	}
	return root
}

func (d *decoder) convert(from ast.Node, key string, depth int) *node {
	n := d.at(from.GetToken())
	n.key = key
	d.nodes++
	if d.nodes > maxNodes {
		n.fail("it is over the limit of %d values, with aliases expanded", maxNodes)
	}
	if depth > maxDepth {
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
			n.addItem(d.convert(value, key, depth+1))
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

func (n *node) addItem(item *node) {
	if n.continuedBy(item.text) {
		n.rejoin(item.text)
		return
	}
	n.children = append(n.children, item)
}

func (d *decoder) addEntry(n *node, pair *ast.MappingValueNode, depth int) {
	key := d.convert(pair.Key, "a key", depth+1)
	value := d.convert(pair.Value, key.scalar(), depth+1)
	value.line = key.line
	switch {
	case pair.Key.IsMergeKey():
		n.merge(value.list())
	case value.null() && n.continuedBy(value.key):
		n.rejoin(value.key)
	default:
		n.set(value)
	}
}

// merge adds the entries of other maps that this one lacks, as YAML's << does.
func (n *node) merge(others []*node) {
	for _, other := range others {
		for _, entry := range other.entries() {
			if n.get(entry.key) == nil {
				n.set(entry)
			}
		}
	}
}

// continuedBy reports whether rest belongs to the last child. Inside [ ] or { },
// YAML splits a call such as ceildiv(n, 4) at its comma.
func (n *node) continuedBy(rest string) bool {
	if rest == "" || len(n.children) == 0 {
		return false
	}
	return hasOpenBracket(n.children[len(n.children)-1].text)
}

func (n *node) rejoin(rest string) {
	n.children[len(n.children)-1].text += ", " + rest
}

func hasOpenBracket(text string) bool {
	return strings.Count(text, "(") > strings.Count(text, ")")
}
