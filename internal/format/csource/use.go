package csource

import (
	"regexp"
	"strings"
)

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// Names returns the identifiers in a text, outside its comments and strings.
func Names(text string) map[string]bool {
	names := map[string]bool{}
	for _, name := range identifier.FindAllString(withoutCommentsOrStrings(text), -1) {
		names[name] = true
	}
	return names
}

var definition = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)((?:\\\n|[^\n])*)`)

// Macros returns all that follows each macro's name in its definitions.
func Macros(text string) map[string]string {
	macros := map[string]string{}
	for _, m := range definition.FindAllStringSubmatch(withoutCommentsOrStrings(text), -1) {
		macros[m[1]] += m[2] + "\n"
	}
	return macros
}

// LinesWithStrings returns the lines that have a string, without their comments.
func LinesWithStrings(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(withoutComments(text)) {
		if strings.Contains(line, `"`) && !includeSyntax.MatchString(line) {
			kept.WriteString(strings.TrimLeft(line, " \t#"))
		}
	}
	return kept.String()
}

// Span is a part of a text.
type Span struct{ Start, End int }

// Call is what looks like a call of a function that is no member.
type Call struct {
	Name string
	Args []Span
}

var callStart = regexp.MustCompile(`(\.|->)?\s*([A-Za-z_][\w:]*)\s*\(`)

// Calls returns the calls in some statements, including those within others' arguments.
func Calls(text string) []Call {
	code := withoutComments(text)
	bare := withoutCommentsOrStrings(text)
	var calls []Call
	for _, at := range callStart.FindAllStringSubmatchIndex(bare, -1) {
		if isMember := at[2] >= 0; isMember {
			continue
		}
		call := Call{Name: bare[at[4]:at[5]]}
		for _, span := range arguments(bare, at[1]) {
			if span := trimmed(code, span); span.Start < span.End {
				call.Args = append(call.Args, span)
			}
		}
		calls = append(calls, call)
	}
	return calls
}

// arguments returns the items of the list that starts at an index, just inside its bracket.
func arguments(code string, start int) []Span {
	var spans []Span
	depth := 0
	for i := start; i < len(code) && depth >= 0; i++ {
		switch code[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth < 0 || depth == 0 && code[i] == ',' {
			spans = append(spans, Span{Start: start, End: i})
			start = i + 1
		}
	}
	return spans
}

func trimmed(text string, s Span) Span {
	part := text[s.Start:s.End]
	start := s.Start + len(part) - len(strings.TrimLeft(part, " \t\n"))
	return Span{Start: start, End: start + len(strings.TrimSpace(part))}
}
