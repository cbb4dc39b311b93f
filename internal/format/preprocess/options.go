package preprocess

import (
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// Options are what a compiler would be told.
type Options struct {
	Language backend.Language // decides the predefined macros; the zero value is for host code
	Include  []string         // folders of headers, after the source's own
	Defines  []backend.Define // a function-like macro's name has its parameters, as in "IDX(i,j)"

	// HasHeader tells __has_include of the headers that the compiler has. It may be nil.
	HasHeader func(name string) bool
}

var (
	includeOption = regexp.MustCompile(`^(?:-I|--include-path[= ])\s*(.+)`)
	defineOption  = regexp.MustCompile(`^(?:-D|--define-macro[= ])\s*(.+)`)
)

// OptionsOf returns the folders and macros that a source is compiled with, also by way of its compiler's options.
func OptionsOf(source backend.Source, language backend.Language) Options {
	options := Options{Language: language, Include: slices.Clone(source.Include)}
	for _, option := range source.Options {
		if m := includeOption.FindStringSubmatch(option); m != nil {
			options.Include = append(options.Include, m[1])
		}
		if m := defineOption.FindStringSubmatch(option); m != nil {
			options.Defines = append(options.Defines, ParseDefine(m[1]))
		}
	}
	options.Defines = append(options.Defines, source.Defines...)
	return options
}

// ParseDefine reads what follows -D: NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE.
func ParseDefine(text string) backend.Define {
	name, value, hasValue := strings.Cut(text, "=")
	if !hasValue {
		value = "1"
	}
	return backend.Define{Name: name, Value: value}
}
