package csource

import (
	"cmp"
	"regexp"
	"strings"
)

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

var (
	oldStyleHead = regexp.MustCompile(
		`\b(\w+)\s*\(\s*(\w+(?:\s*,\s*\w+)*)\s*\)\s*((?:[A-Za-z_]\w*[\s*][\w\s*,\[\]]*;\s*)+)\{`)
	arrayMacro = regexp.MustCompile(`\b(\w+\s+)[A-Z][A-Z_]*_?\dD\w*\(\s*(\w+)\s*,[^()]*\)`)
)

// SerialFunctions is [Functions] for host code. It also reads definitions in
// the old style of C, and arrays that a macro declares, as in "real ARRAY_2D(a, N, N)".
func SerialFunctions(text string) []Function {
	code := arrayMacro.ReplaceAllString(Code(text), "$1*$2")
	return Functions(oldStyleHead.ReplaceAllStringFunc(code, withPrototype))
}

// withPrototype turns "f(n, x) float *x; {" into "f(int n, float *x) {".
func withPrototype(head string) string {
	m := oldStyleHead.FindStringSubmatch(head)
	declared := map[string]string{}
	for declaration := range strings.SplitSeq(m[3], ";") {
		var typ string
		for i, part := range Split(declaration) {
			if i == 0 {
				typ = ParseParam(part, true).Type
			} else {
				part = typ + " " + part
			}
			declared[ParseParam(part, true).Name] = part
		}
	}
	var params []string
	for _, name := range Split(m[2]) {
		params = append(params, cmp.Or(declared[name], "int "+name))
	}
	return m[1] + "(" + strings.Join(params, ", ") + ") {"
}
