package csource

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Param is a declaration in a list of parameters or fields.
type Param struct {
	Name    string
	Type    string // without qualifiers, and without the pointer
	Pointer bool
	Const   bool // what it points to cannot be written
	Local   bool
	Default string
}

func parseParams(list string) []Param {
	var all []Param
	for _, text := range Split(list) {
		all = append(all, ParseParam(text, true))
	}
	return all
}

var (
	// trailingQualifiers may end a declaration that has no name.
	trailingQualifiers = strings.Fields("const volatile restrict __restrict __restrict__")

	qualifiers = slices.Concat(trailingQualifiers, strings.Fields(`
		struct register __grid_constant__
		global __global constant __constant local __local private __private
		read_only __read_only write_only __write_only`))

	typeWord = regexp.MustCompile(`[A-Za-z_][\w:]*(?:<.*>)?`)
)

// ParseParam reads one declaration, such as "const float *restrict x", or only its type if named is false.
func ParseParam(text string, named bool) Param {
	text, value, _ := strings.Cut(text, "=")
	p := Param{Pointer: strings.ContainsAny(text, "*["), Default: strings.TrimSpace(value)}
	text, _, _ = strings.Cut(text, "[")
	words := typeWord.FindAllString(text, -1)
	if last := len(words) - 1; named && last > 0 && !slices.Contains(trailingQualifiers, words[last]) {
		p.Name = words[last]
		words = words[:last]
	}
	pointee, _, _ := strings.Cut(text, "*")
	for _, word := range typeWord.FindAllString(pointee, len(words)) {
		switch strings.TrimPrefix(word, "__") {
		case "const", "constant":
			p.Const = true
		case "local":
			p.Local = true
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(qualifiers, word) })
	p.Type = strings.Join(words, " ")
	if stars := strings.Count(text, "*"); stars > 1 {
		p.Type += strings.Repeat("*", stars-1)
	}
	return p
}

// firstCapture returns what is captured by the pattern that matches first in text, or "". Each has one group.
func firstCapture(text string, patterns ...string) string {
	m := regexp.MustCompile("(?m)" + strings.Join(patterns, "|")).FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	return cmp.Or(m[1:]...)
}

// Alias returns what a typedef, using or #define in text makes of a type's name, or "".
func Alias(text, name string) string {
	name = regexp.QuoteMeta(name)
	alias := firstCapture(withoutCommentsOrStrings(text),
		`\btypedef\s+([\w ]+?)\s+`+name+`\s*;`,
		`\busing\s+`+name+`\s*=\s*([\w :]+?)\s*;`,
		`#\s*define\s+`+name+`[ \t]+([\w ]+?)[ \t]*$`)
	return strings.TrimPrefix(alias, "struct ")
}

// Fields returns the fields of a plain struct that text defines, or nil.
func Fields(text, name string) []Param {
	const plainBody = `\{([^{}()\[*]*)\}` // with no method, array or pointer
	name = regexp.QuoteMeta(name)
	body := firstCapture(Code(text),
		`\bstruct\s+`+name+`\s*`+plainBody,
		`\bstruct\s*\w*\s*`+plainBody+`\s*`+name+`\s*;`)
	var fields []Param
	for declaration := range strings.SplitSeq(body, ";") {
		parts := Split(declaration)
		if len(parts) == 0 {
			continue
		}
		first := ParseParam(parts[0], true)
		fields = append(fields, first)
		for _, name := range parts[1:] { // as in "float x, y"
			fields = append(fields, Param{Name: name, Type: first.Type})
		}
	}
	return fields
}
