package ctype

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/csource"
)

// question is all that an answer about a source depends on.
type question struct {
	api                         backend.API
	text, settings, macros, ask string
}

// questionAbout leaves out the macros that only the bodies of functions use, so that a sweep over those asks once.
// Should one matter after all, the assertions fail.
func questionAbout(api backend.API, source backend.Source, ask string) question {
	q := question{api: api, text: source.Text, settings: fmt.Sprintf("%q", [][]string{{source.Name}, source.Include})}
	outline, _ := remembered(&dependencies, q, func() (*outline, error) { return outlineOf(source), nil })
	used, given := csource.Names(ask), map[string]string{}
	for _, d := range source.Defines {
		given[d.Identifier()] = d.Value
		if outline.names[d.Identifier()] {
			used[d.Identifier()] = true
		}
	}
	used = csource.Reached(used, given, outline.macros)
	for _, d := range source.Defines {
		if used[d.Identifier()] {
			q.macros += fmt.Sprintf("%q", d)
		}
	}
	q.settings += fmt.Sprintf("%q", source.Options)
	q.ask = ask
	return q
}

// outline is what a source and its headers mention outside their functions.
type outline struct {
	names  map[string]bool // and all that the macros among them stand for
	macros map[string]string
}

var (
	functionHead = regexp.MustCompile(`\)\s*(const\s*)?$`)
	shapingHead  = regexp.MustCompile(`\bconstexpr\b|^[^(]*\b(struct|class|union|enum)\b[^>]*$`)
	condition    = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(if|el|pragma|include)(?:\\\n|[^\n])*`)
)

func outlineOf(source backend.Source) *outline {
	text := source.Text
	if tree, err := csource.ReadTree(source.Name, source.Include); err == nil { // or else the text is all there is
		text += "\n" + tree.Text()
	}
	code := csource.Code(text)
	var kept strings.Builder
	for at := 0; at < len(code); {
		length := strings.IndexAny(code[at:], "{};") + 1
		if length == 0 {
			length = len(code) - at
		}
		head, end := code[at:at+length-1], at+length
		kept.WriteString(strings.Join(condition.FindAllString(text[at:end], -1), "\n") + "\n")
		if code[end-1] == '{' && functionHead.MatchString(head) && !shapingHead.MatchString(head) {
			end = endOfBody(code, end)
		} else {
			kept.WriteString(code[at:end])
		}
		at = end
	}
	macros := csource.Macros(text)
	return &outline{names: csource.Reached(csource.Names(kept.String()), macros), macros: macros}
}

// endOfBody returns the index after the brace that closes a body.
func endOfBody(code string, start int) int {
	depth := 1
	for i := start; i < len(code); i++ {
		switch code[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return start // an #if has unbalanced it, so all of it counts
}
