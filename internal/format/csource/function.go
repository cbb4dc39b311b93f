package csource

import (
	"regexp"
	"slices"
	"strings"
)

// Function is a function that a file defines.
type Function struct {
	Name        string // with its namespaces
	Kernel      bool
	Host        bool    // it is for neither a kernel nor the device
	Void        bool    // it returns nothing
	Template    []Param // its template parameters
	Params      []Param
	Body        string // without comments and strings
	First, Last int    // its lines
}

var (
	identifier    = regexp.MustCompile(`[A-Za-z_]\w*`)
	scopeStart    = regexp.MustCompile(`(?:\bnamespace\s*([\w:]*)|\bextern)\s*$`)
	templateStart = regexp.MustCompile(`\btemplate\s*<`)
	decoration    = regexp.MustCompile(
		`\b(?:__attribute__|__launch_bounds__|__maxnreg__|__cluster_dims__|__align__)\s*\(`)
)

// Functions returns the functions that a file defines outside any class.
func Functions(text string) []Function {
	s := scanner{code: Code(text), line: 1}
	for start := 0; ; {
		length := strings.IndexAny(s.code[start:], "{};")
		if length < 0 {
			return s.found
		}
		end := start + length
		switch s.code[end] {
		case '{':
			end = s.open(s.code[start:end], end)
		case '}':
			s.scopes = s.scopes[:max(len(s.scopes)-1, 0)]
		}
		start = end + 1
	}
}

// Kernels returns the kernels that a file defines.
func Kernels(text string) []Function {
	return slices.DeleteFunc(Functions(text), func(f Function) bool { return !f.Kernel })
}

// scanner walks the declarations of a file.
type scanner struct {
	code   string
	scopes []string // the namespaces now open; "" for one without a name, and for extern "C"
	found  []Function

	line, counted int // the line of code[counted]
}

// open enters a scope or takes in a whole body, which follows head. It returns the last index that it has dealt with.
func (s *scanner) open(head string, brace int) int {
	if scope := scopeStart.FindStringSubmatch(head); scope != nil {
		s.scopes = append(s.scopes, scope[1])
		return brace
	}
	end := closing(s.code, brace)
	if f, ok := parseHead(head); ok {
		f.Name = s.qualified(f.Name)
		f.Body = s.code[brace : end+1]
		f.First = s.lineAt(brace - len(strings.TrimLeft(head, " \t\n")))
		f.Last = s.lineAt(end)
		s.found = append(s.found, f)
	}
	return end
}

func (s *scanner) qualified(name string) string {
	for _, scope := range slices.Backward(s.scopes) {
		if scope != "" {
			name = scope + "::" + name
		}
	}
	return name
}

// lineAt returns the line of an index, which is no less than the one before.
func (s *scanner) lineAt(at int) int {
	s.line += strings.Count(s.code[s.counted:at], "\n")
	s.counted = at
	return s.line
}

// parseHead reads what comes before a body, if it is a function's.
func parseHead(head string) (Function, bool) {
	template, head := cutTemplate(withoutDecorations(head))
	open := strings.Index(head, "(")
	if open < 0 || strings.Contains(head[:open], "=") {
		return Function{}, false
	}
	words := identifier.FindAllString(head[:open], -1)
	if len(words) == 0 {
		return Function{}, false
	}
	name, specifiers := words[len(words)-1], words[:len(words)-1]
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(specifiers, func(word string) bool { return slices.Contains(wanted, word) })
	}
	kernel := has("__global__", "__kernel", "kernel")
	return Function{
		Name:     name,
		Kernel:   kernel,
		Host:     !kernel && !has("__device__", "constexpr"),
		Void:     has("void"),
		Template: template,
		Params:   parseParams(head[open+1 : max(closing(head, open), open+1)]),
	}, true
}

// withoutDecorations drops attributes, whose brackets would be taken for the parameters'.
func withoutDecorations(head string) string {
	for {
		at := decoration.FindStringIndex(head)
		if at == nil {
			return head
		}
		end := closing(head, at[1]-1)
		head = head[:at[0]] + " " + head[end+1:]
	}
}

// cutTemplate returns the parameters of a template, and what follows them.
func cutTemplate(head string) (params []Param, rest string) {
	at := templateStart.FindStringIndex(head)
	if at == nil {
		return nil, head
	}
	end := max(closing(head, at[1]-1), at[1])
	return parseParams(head[at[1]:end]), head[min(end+1, len(head)):]
}
