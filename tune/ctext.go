package tune

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// literal matches a whole string or character constant.
	literal = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'`)

	// unsafeInCode matches what, outside a literal, would reach past the end of a macro or be refused in one:
	// a comment, a backslash, an open quote, an operator of the preprocessor, or anything but ASCII.
	unsafeInCode = regexp.MustCompile(`/\*|//|[\\"']|##|%:|__VA_|[^ -~]`)

	// unsafeAnywhere matches a trigraph, and the start of a raw string, which may span lines.
	unsafeAnywhere = regexp.MustCompile(`\?\?[=/'()!<>-]|R"`)
)

// macroValue returns a value as it is if it can stand in a macro, and else as a string.
func macroValue(value string) string {
	unprintable := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) }
	code := literal.ReplaceAllString(value, " ")
	if strings.ContainsFunc(value, unprintable) || unsafeAnywhere.MatchString(value) || unsafeInCode.MatchString(code) {
		return cString(value)
	}
	return value
}

// cString spells a text as a C string that is safe in a macro and in a comment.
func cString(text string) string {
	var out strings.Builder
	var previous byte
	for _, c := range []byte(text) {
		pair := string([]byte{previous, c})
		marksComment := pair == "/*" || pair == "*/" || pair == "//"
		switch {
		case c == '"' || c == '\\' || c == '?':
			out.Write([]byte{'\\', c})
		case c < ' ' || c > '~' || marksComment:
			fmt.Fprintf(&out, `\%03o`, c)
		default:
			out.WriteByte(c)
		}
		previous = c
	}
	return `"` + out.String() + `"`
}
