package manifest

import (
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

var optionStart = regexp.MustCompile(`^--?[A-Za-z]`)

// readOptions takes in compiler options, and returns the folders of -I.
// Those of -D become defines, which break no built-in header.
func (s *step) readOptions(n *node) (include []string) {
	for _, option := range splitOptions(strings.Join(n.scalars(), " ")) {
		switch {
		case strings.HasPrefix(option, "-I"):
			include = append(include, optionValue(option))
		case strings.HasPrefix(option, "-D"):
			s.defines = append(s.defines, optionDefine(n, optionValue(option)))
		default:
			s.options = append(s.options, option)
		}
	}
	return include
}

// splitOptions splits a command line at its spaces, but for those in the value of -D or -I.
func splitOptions(line string) []string {
	var options []string
	for word := range strings.FieldsSeq(line) {
		last := len(options) - 1
		if last >= 0 && continues(options[last], word) {
			options[last] += " " + word
		} else {
			options = append(options, word)
		}
	}
	return options
}

// continues reports whether a word belongs to the option before it.
// A folder or a value runs to the next option outside brackets and quotes.
func continues(option, word string) bool {
	if !strings.HasPrefix(option, "-D") && !strings.HasPrefix(option, "-I") {
		return false
	}
	inQuotes := strings.Count(option, `"`)%2 == 1
	return inQuotes || hasOpenBracket(option) || !optionStart.MatchString(word)
}

// optionValue returns what follows -D or -I, without the quotes that a shell would need around it.
func optionValue(option string) string {
	text := strings.TrimSpace(option[2:])
	for _, quote := range []string{`"`, `'`} {
		if len(text) > 1 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return text[1 : len(text)-1]
		}
	}
	return text
}

func optionDefine(at *node, text string) define {
	d := preprocess.ParseDefine(text)
	return define{name: macroName(at, d.Name), value: &template{text: d.Value}}
}
