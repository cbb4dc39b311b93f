// Package csource reads CUDA C++ and OpenCL C as text, for what must hold whichever macros are
// defined: a source's headers, and the names that it mentions. Package cdecl has what a compiler sees.
package csource

import (
	"regexp"
	"strings"
)

var (
	commentOrString = regexp.MustCompile(`(?s)//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'`)
	directive       = regexp.MustCompile(`(?m)^[ \t]*#(?:\\\n|[^\n])*`)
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

func withoutCommentsOrStrings(text string) string {
	return commentOrString.ReplaceAllStringFunc(text, blank)
}

func withoutComments(text string) string {
	return commentOrString.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '/' {
			return blank(found)
		}
		return found
	})
}

// Code returns text with its comments, strings and directives blanked.
func Code(text string) string {
	return directive.ReplaceAllStringFunc(withoutCommentsOrStrings(text), blank)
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
