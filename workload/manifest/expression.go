package manifest

import (
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// expression is a formula and its place in the manifest.
type expression struct {
	*formula.Formula
	at *node
}

// parseExpression returns nil for a key that is absent.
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
	return &expression{Formula: f, at: at}
}

func parseExpressions(n *node) []*expression {
	var all []*expression
	for _, item := range n.list() {
		all = append(all, parseExpression(item))
	}
	return all
}

// template is text in which each {expression} is replaced for each case.
type template struct {
	text  string
	parts map[string]*expression // by placeholder
	owner string                 // of a data file's name: the argument, whose array an archive may have
}

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

func parseTemplate(n *node) *template {
	t := &template{text: strings.ReplaceAll(n.scalar(), "\n", " "), parts: map[string]*expression{}}
	for _, part := range placeholder.FindAllString(t.text, -1) {
		if inner := part[1 : len(part)-1]; !belongsToC(inner) {
			t.parts[part] = parseText(n, inner)
		}
	}
	return t
}

// withoutAngles keeps a comparison from being taken for a template's brackets.
var withoutAngles = strings.NewReplacer("<", "", ">", "")

// belongsToC reports whether what stands in braces is a list or a statement, and so no placeholder.
func belongsToC(inner string) bool {
	items := csource.Split(withoutAngles.Replace(inner))
	return len(items) != 1 || strings.Contains(inner, ";")
}

// names returns all that the placeholders mention.
func (t *template) names() []string {
	if t == nil {
		return nil
	}
	var names []string
	for _, e := range t.parts {
		names = append(names, e.Names...)
	}
	return names
}
