package preprocess

import (
	"regexp"
	"strings"
)

// lexer splits one file's text into tokens.
type lexer struct {
	text string
	at   int
	file string
	line int
	part int32

	midLine bool // a token has been read on this line
}

// Lex returns the tokens of a text as they are written, with no macro expanded.
func Lex(text string) []Token {
	l := lexer{text: text, line: 1}
	var tokens []Token
	for t := l.next(); t.Kind != End; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

func (l *lexer) next() Token {
	spaced := l.skipSpace(true)
	t := Token{File: l.file, Line: l.line, Spaced: spaced, startsLine: !l.midLine}
	start := l.at
	if start == len(l.text) {
		return Token{}
	}
	t.Kind = l.scan()
	t.Text = l.text[start:l.at]
	t.site = span{part: l.part, start: int32(start), end: int32(l.at)}
	if lines := strings.Count(t.Text, "\n"); lines > 0 {
		l.line += lines
		t.Text = strings.ReplaceAll(t.Text, "\\\n", "")
	}
	l.midLine = true
	return t
}

// restOfLine returns the tokens up to the end of a directive.
func (l *lexer) restOfLine() []Token {
	var tokens []Token
	for {
		spaced := l.skipSpace(false)
		if l.at == len(l.text) || l.text[l.at] == '\n' {
			return tokens
		}
		t := l.next()
		t.Spaced = spaced
		tokens = append(tokens, t)
	}
}

// skipSpace passes white space and comments, and reports whether there were any.
func (l *lexer) skipSpace(acrossLines bool) bool {
	start := l.at
	for l.at < len(l.text) {
		rest := l.text[l.at:]
		length := 0
		switch c := rest[0]; {
		case c == '\n' && acrossLines:
			l.midLine = false
			length = 1
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v' || c == 0:
			length = 1
		case c == '\\':
			length = splice(rest)
		case strings.HasPrefix(rest, "//"):
			length = lineLength(rest)
		case strings.HasPrefix(rest, "/*"):
			length = through(rest, 2, "*/")
		}
		if length == 0 {
			break
		}
		l.line += strings.Count(rest[:length], "\n")
		l.at += length
	}
	return l.at > start
}

// splice returns the length of the backslash and the line's end that begin a text, or 0.
func splice(text string) int {
	rest, escaped := strings.CutPrefix(text, `\`)
	if !escaped {
		return 0
	}
	rest, ends := strings.CutPrefix(strings.TrimLeft(rest, " \t\r"), "\n")
	if !ends {
		return 0
	}
	return len(text) - len(rest)
}

// lineLength returns the length of a text's first line, with its continuations.
func lineLength(text string) int {
	i := 0
	for i < len(text) && text[i] != '\n' {
		i += max(splice(text[i:]), 1)
	}
	return i
}

// through returns the index just past the first mark from an index on, or the text's length.
func through(text string, from int, mark string) int {
	i := strings.Index(text[from:], mark)
	if i < 0 {
		return len(text)
	}
	return from + i + len(mark)
}

var (
	rawStringStart = regexp.MustCompile(`^(?:u8|[uUL])?R"([^\s()\\]{0,16})\(`)
	stringPrefixes = map[string]bool{"u8": true, "u": true, "U": true, "L": true}
	longPuncts     = strings.Fields("<<< >>> <<= >>= ... ->* :: -> ++ -- << >> <= >= == != && || " +
		"+= -= *= /= %= &= |= ^= ## .*")
)

// scan passes one token.
func (l *lexer) scan() Kind {
	rest := l.text[l.at:]
	switch c := rest[0]; {
	case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rest[1]):
		l.at += numberLength(rest)
		return Number
	case c == '"' || c == '\'':
		return l.scanQuoted()
	case isLetter(c):
		return l.scanWord()
	}
	for _, punct := range longPuncts {
		if punct[0] == rest[0] && strings.HasPrefix(rest, punct) {
			l.at += len(punct)
			return Punct
		}
	}
	l.at++
	return Punct
}

func (l *lexer) scanWord() Kind {
	rest := l.text[l.at:]
	length := wordLength(rest)
	l.at += length
	if length == len(rest) || rest[length] != '"' && rest[length] != '\'' {
		return Name
	}
	if m := rawStringStart.FindStringSubmatch(rest); m != nil {
		l.at += through(rest, len(m[0]), ")"+m[1]+`"`) - length
		return String
	}
	if stringPrefixes[rest[:length]] {
		return l.scanQuoted()
	}
	return Name
}

// scanQuoted passes a literal. One that is never closed, as in the prose of an #error, ends with its line.
func (l *lexer) scanQuoted() Kind {
	rest := l.text[l.at:]
	quote := rest[0]
	i := 1
	for i < len(rest) && rest[i] != quote && rest[i] != '\n' {
		if rest[i] == '\\' {
			i++
		}
		i++
	}
	if i < len(rest) && rest[i] == quote {
		i++
	}
	l.at += min(i, len(rest))
	if quote == '"' {
		return String
	}
	return Char
}

func wordLength(text string) int {
	i := 0
	for i < len(text) {
		switch {
		case isLetter(text[i]) || isDigit(text[i]):
			i++
		case strings.HasPrefix(text[i:], "\\\n") && i+2 < len(text) && isLetter(text[i+2]):
			i += 2
		default:
			return i
		}
	}
	return i
}

func numberLength(text string) int {
	for i := 1; i < len(text); i++ {
		c := text[i]
		isSign := (c == '+' || c == '-') && strings.IndexByte("eEpP", text[i-1]) >= 0
		isSeparator := c == '\'' && i+1 < len(text) && (isDigit(text[i+1]) || isLetter(text[i+1]))
		if !isDigit(c) && !isLetter(c) && c != '.' && !isSign && !isSeparator {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c == '$' || c >= 0x80
}
