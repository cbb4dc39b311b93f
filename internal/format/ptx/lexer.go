package ptx

import (
	"fmt"
	"strings"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a name or an opcode, with the dotted parts that follow it
	directive           // one word that starts with a dot
	number
	quoted
	mark
)

type token struct {
	kind tokenKind
	text string
	line int
}

func (t token) String() string {
	if t.kind == endOfText {
		return "the end of the text"
	}
	return fmt.Sprintf("%.60q", t.text)
}

// Error is a fault in a PTX text.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d of the PTX: %s", e.Line, e.Message) }

// lexer reads one token ahead. After its first error it is at the end of the text, so every loop over tokens ends.
type lexer struct {
	rest  string
	line  int
	token token
	err   error
}

func (l *lexer) failAt(line int, format string, args ...any) {
	if l.err == nil {
		l.err = &Error{Line: line, Message: fmt.Sprintf(format, args...)}
	}
	l.rest = ""
	l.token = token{line: line}
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.token.line, format, args...) }

func (l *lexer) done() bool { return l.token.kind == endOfText }

// next returns the token in hand, and reads another.
func (l *lexer) next() token {
	current := l.token
	l.skipSpace()
	kind, length := measure(l.rest)
	l.token = token{kind: kind, text: l.rest[:length], line: l.line}
	l.rest = l.rest[length:]
	return current
}

func (l *lexer) accept(text string) bool {
	if l.token.text != text {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.fail("expected %q, found %v", text, l.token)
	}
}

// take returns the text of a token that must be of a kind.
func (l *lexer) take(kind tokenKind, what string) string {
	if l.token.kind != kind {
		l.fail("expected %s, found %v", what, l.token)
	}
	return l.next().text
}

// each reads items that commas separate, and the mark that closes them.
func (l *lexer) each(closing string, item func()) {
	if l.accept(closing) {
		return
	}
	item()
	for l.accept(",") {
		item()
	}
	l.expect(closing)
}

func (l *lexer) skipPast(text string) {
	for !l.done() && l.token.text != text {
		l.next()
	}
	l.expect(text)
}

func (l *lexer) skipSpace() {
	for l.rest != "" {
		length := 1
		switch {
		case l.rest[0] <= ' ':
		case strings.HasPrefix(l.rest, "//"):
			comment, _, _ := strings.Cut(l.rest, "\n")
			length = len(comment)
		case strings.HasPrefix(l.rest, "/*"):
			comment, _, closed := strings.Cut(l.rest[2:], "*/")
			if !closed {
				l.failAt(l.line, "a comment is not closed")
				return
			}
			length = len(comment) + 4
		default:
			return
		}
		l.line += strings.Count(l.rest[:length], "\n")
		l.rest = l.rest[length:]
	}
}

// measure returns the kind and the length of the token that a text starts with.
func measure(text string) (tokenKind, int) {
	if text == "" {
		return endOfText, 0
	}
	first := text[0]
	switch {
	case isDigit(first):
		return number, numberLength(text)
	case first == '.':
		return directive, nameLength(text, false)
	case first == '%' || inName(first):
		return word, nameLength(text, true)
	case first == '"':
		return quoted, quotedLength(text)
	case strings.HasPrefix(text, "<<") || strings.HasPrefix(text, ">>"):
		return mark, 2
	}
	return mark, 1
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func inName(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' }

func nameLength(text string, dotted bool) int {
	n := 1
	for n < len(text) {
		switch {
		case inName(text[n]) || dotted && text[n] == '.':
			n++
		case strings.HasPrefix(text[n:], "::"):
			n += 2
		default:
			return n
		}
	}
	return n
}

func numberLength(text string) int {
	n := nameLength(text, true)
	mantissa, exponent := strings.CutSuffix(strings.ToLower(text[:n]), "e")
	decimal := strings.Trim(mantissa, "0123456789.") == ""
	if exponent && decimal && n < len(text) && (text[n] == '-' || text[n] == '+') {
		return n + nameLength(text[n:], false)
	}
	return n
}

// quotedLength ends a string that is not closed at the end of its line.
func quotedLength(text string) int {
	for n := 1; n < len(text); n++ {
		switch text[n] {
		case '\\':
			n++
		case '"':
			return n + 1
		case '\n':
			return n
		}
	}
	return len(text)
}
