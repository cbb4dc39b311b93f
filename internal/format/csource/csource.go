// Package csource reads just enough of CUDA C++ and OpenCL C to find a file's
// kernels, its host code and its headers. It runs no preprocessor.
package csource

import (
	"regexp"
	"slices"
	"strings"
)

var (
	commentOrString = regexp.MustCompile(`(?s)//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'`)
	directive       = regexp.MustCompile(`(?m)^[ \t]*#(?:\\\n|[^\n])*`)
	identifier      = regexp.MustCompile(`[A-Za-z_]\w*`)
	scopeStart      = regexp.MustCompile(`(?:\bnamespace\s*([\w:]*)|\bextern)\s*$`)
	decoration      = regexp.MustCompile(`\b(?:__attribute__|__launch_bounds__|__maxnreg__|__cluster_dims__|__align__)\s*\(`)
)

// blank replaces text with spaces, keeping its lines.
func blank(text string) string {
	blanked := []byte(text)
	for i, b := range blanked {
		if b != '\n' {
			blanked[i] = ' '
		}
	}
	return string(blanked)
}

// Code returns text with its comments, strings and directives blanked.
func Code(text string) string {
	return directive.ReplaceAllStringFunc(commentOrString.ReplaceAllStringFunc(text, blank), blank)
}

// closing returns the index of the bracket that closes the one at text[open], or the last index.
func closing(text string, open int) int {
	opener, depth := text[open], 0
	closer := map[byte]byte{'(': ')', '{': '}', '<': '>'}[opener]
	for i := open; i < len(text); i++ {
		switch text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(text) - 1
}

// Split splits a list at the commas that no bracket encloses.
func Split(list string) []string {
	var parts []string
	depth, start := 0, 0
	for i, r := range list + "," {
		switch {
		case strings.ContainsRune("(<[", r):
			depth++
		case strings.ContainsRune(")>]", r):
			depth--
		case r == ',' && (depth <= 0 || i == len(list)):
			if part := strings.TrimSpace(list[start:i]); part != "" && part != "void" {
				parts = append(parts, part)
			}
			start = i + 1
		}
	}
	return parts
}

// Function is a function that a file defines.
type Function struct {
	Name        string // with its namespaces
	Kernel      bool
	Host        bool    // it is for neither a kernel nor the device
	Template    []Param // its template parameters
	Params      []Param
	Body        string // without comments and strings
	First, Last int    // its lines
}

// Param is a declaration in a list of parameters or fields.
type Param struct {
	Name    string
	Type    string // without qualifiers, and without the pointer
	Pointer bool
	Const   bool // what it points to cannot be written
	Local   bool
	Default string
}

// Functions returns the functions that a file defines outside any class.
func Functions(text string) []Function {
	var found []Function
	var scopes []string
	code, start, line, counted := Code(text), 0, 1, 0
	lineAt := func(at int) int {
		line, counted = line+strings.Count(code[counted:at], "\n"), at
		return line
	}
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '}':
			scopes = scopes[:max(len(scopes)-1, 0)]
		case '{':
			head := code[start:i]
			if scope := scopeStart.FindStringSubmatch(head); scope != nil {
				scopes = append(scopes, scope[1])
				break
			}
			end := closing(code, i)
			if f, ok := function(head); ok {
				f.Name = strings.Join(append(slices.DeleteFunc(slices.Clone(scopes), func(s string) bool { return s == "" }), f.Name), "::")
				f.Body, f.First, f.Last = code[i:end+1], lineAt(i-len(strings.TrimLeft(head, " \t\n"))), lineAt(end)
				found = append(found, f)
			}
			i = end
		case ';':
		default:
			continue
		}
		start = i + 1
	}
	return found
}

var templateStart = regexp.MustCompile(`\btemplate\s*<`)

// function reads what comes before a body.
func function(head string) (f Function, ok bool) {
	for at := decoration.FindStringIndex(head); at != nil; at = decoration.FindStringIndex(head) {
		head = head[:at[0]] + " " + head[max(closing(head, at[1]-1)+1, at[1]):]
	}
	if at := templateStart.FindStringIndex(head); at != nil {
		end := max(closing(head, at[1]-1), at[1])
		f.Template, head = params(head[at[1]:end]), head[min(end+1, len(head)):]
	}
	open := strings.Index(head, "(")
	if open < 0 || strings.Contains(head[:open], "=") {
		return f, false
	}
	words := identifier.FindAllString(head[:open], -1)
	if len(words) == 0 {
		return f, false
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(words[:len(words)-1], func(word string) bool { return slices.Contains(names, word) })
	}
	f.Name, f.Kernel = words[len(words)-1], has("__global__", "__kernel", "kernel")
	f.Host = !f.Kernel && !has("__device__", "constexpr")
	f.Params = params(head[open+1 : max(closing(head, open), open+1)])
	return f, true
}

func params(list string) []Param {
	var all []Param
	for _, text := range Split(list) {
		all = append(all, ParseParam(text, true))
	}
	return all
}

var (
	qualifiers = strings.Fields(`const volatile restrict __restrict __restrict__ struct register __grid_constant__
		global __global constant __constant local __local private __private read_only __read_only write_only __write_only`)
	typeWord = regexp.MustCompile(`[A-Za-z_][\w:]*(?:<.*>)?`)
)

// ParseParam reads one declaration, such as "const float *restrict x", or only its type if named is false.
func ParseParam(text string, named bool) Param {
	text, value, _ := strings.Cut(text, "=")
	p := Param{Pointer: strings.ContainsAny(text, "*["), Default: strings.TrimSpace(value)}
	text, _, _ = strings.Cut(text, "[")
	pointee, _, _ := strings.Cut(text, "*")
	words := typeWord.FindAllString(text, -1)
	if named && len(words) > 1 && !slices.Contains(qualifiers[:5], words[len(words)-1]) {
		p.Name, words = words[len(words)-1], words[:len(words)-1]
	}
	for _, word := range typeWord.FindAllString(pointee, len(words)) {
		word = strings.TrimPrefix(word, "__")
		p.Const, p.Local = p.Const || word == "const" || word == "constant", p.Local || word == "local"
	}
	p.Type = strings.Join(slices.DeleteFunc(words, func(word string) bool { return slices.Contains(qualifiers, word) }), " ")
	if stars := strings.Count(text, "*"); stars > 1 {
		p.Type += strings.Repeat("*", stars-1)
	}
	return p
}

// Alias returns what a typedef, using or #define in text makes of a type's name, or "".
func Alias(text, name string) string {
	name = regexp.QuoteMeta(name)
	m := regexp.MustCompile(`(?m)\btypedef\s+([\w ]+?)\s+` + name + `\s*;|\busing\s+` + name + `\s*=\s*([\w :]+?)\s*;|#\s*define\s+` + name + `[ \t]+([\w ]+?)[ \t]*$`).
		FindStringSubmatch(commentOrString.ReplaceAllStringFunc(text, blank))
	if m == nil {
		return ""
	}
	return strings.TrimPrefix(m[1]+m[2]+m[3], "struct ")
}

// Fields returns the fields of a plain struct that text defines, or nil.
func Fields(text, name string) []Param {
	name = regexp.QuoteMeta(name)
	m := regexp.MustCompile(`\bstruct\s+` + name + `\s*\{([^{}()\[*]*)\}|\bstruct\s*\w*\s*\{([^{}()\[*]*)\}\s*` + name + `\s*;`).FindStringSubmatch(Code(text))
	if m == nil {
		return nil
	}
	var fields []Param
	for declaration := range strings.SplitSeq(m[1]+m[2], ";") {
		for i, part := range Split(declaration) {
			field := ParseParam(part, true)
			if i > 0 { // as in "float x, y"
				field = Param{Name: part, Type: fields[len(fields)-1].Type}
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// Kernels returns the kernels that a file defines.
func Kernels(text string) []Function {
	return slices.DeleteFunc(Functions(text), func(f Function) bool { return !f.Kernel })
}

// Unqualified returns a name without its namespaces.
func Unqualified(name string) string { return name[strings.LastIndex(name, ":")+1:] }
