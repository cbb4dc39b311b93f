package manifest

import (
	"regexp"
	"strings"
)

var optionStart = regexp.MustCompile(`^--?[A-Za-z]`)

// readOptions takes in compiler options, and returns the folders of -I. Those of -D become defines, which break no built-in header.
func (s *step) readOptions(n *node) (include []string) {
	for words := strings.Fields(strings.Join(n.scalars(), " ")); len(words) > 0; {
		flag := words[0][:min(2, len(words[0]))]
		if flag != "-D" && flag != "-I" {
			s.options, words = append(s.options, words[0]), words[1:]
			continue
		}
		// A folder or a value may hold spaces, so it runs to the next option outside brackets and quotes.
		text := words[0][2:]
		for words = words[1:]; len(words) > 0 && (unclosed(text) || !optionStart.MatchString(words[0])); words = words[1:] {
			text += " " + words[0]
		}
		if text = unquoted(strings.TrimSpace(text)); flag == "-I" {
			include = append(include, text)
		} else if name, value, hasValue := strings.Cut(text, "="); hasValue {
			s.defines = append(s.defines, define{identifier(n, name), &template{text: value}})
		} else {
			s.defines = append(s.defines, define{identifier(n, name), &template{text: "1"}})
		}
	}
	return include
}

func unclosed(text string) bool {
	return strings.Count(text, "(") > strings.Count(text, ")") || strings.Count(text, `"`)%2 == 1
}

// unquoted drops the quotes that a shell would need around a whole word.
func unquoted(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}
