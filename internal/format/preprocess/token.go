package preprocess

import "strings"

// Kind is a class of tokens.
type Kind uint8

// The kinds of token. The zero Token, whose kind is End, stands for the end of the input.
const (
	End    Kind = iota
	Name        // an identifier or a keyword
	Number      // as written, with its suffix
	Char        // with its quotes
	String      // with its quotes
	Punct       // the longest that fits, so ">>", "<<<" and ">>>" are one token each
	Pragma      // a whole line, as in "#pragma unroll 4", with its macros expanded
)

// Token is a token as the compiler's parser gets it.
type Token struct {
	Text   string
	File   string
	Line   int        // for a token of a macro's body, where the macro was used
	From   *Expansion // nil unless it comes from a macro's body; a macro's arguments keep their own
	Kind   Kind
	Spaced bool // white space comes before it

	startsLine bool
	painted    bool  // it names a macro that was being expanded, and so stays as it is
	site       span  // its own text, or the whole use of the macro that gave it
	index      int32 // in [File.Tokens]
}

// Expansion is one use of a macro. The tokens that it gave share the pointer.
type Expansion struct {
	Macro  *Macro
	Parent *Expansion // the use of the macro whose body named this one, or nil
}

// Macros returns the names of the macros that gave a token, beginning with the one that the source names.
func (t Token) Macros() []string {
	var names []string
	for e := t.From; e != nil; e = e.Parent {
		names = append([]string{e.Macro.Name}, names...)
	}
	return names
}

// span is a range of bytes in one reading of a file.
type span struct{ part, start, end int32 }

// Join spells tokens out, with a space where the source has any or two words would run together.
func Join(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && (t.Spaced || t.isWord() && tokens[i-1].isWord()) {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

func (t Token) isWord() bool { return t.Kind == Name || t.Kind == Number }

// At returns the token at an index, or the zero Token outside the list.
func At(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

// Closing returns the index of the bracket that closes the (, [ or { at tokens[open], or len(tokens).
func Closing(tokens []Token, open int) int {
	opener := tokens[open].Text
	closer := closers[opener]
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Text {
		case opener:
			depth++
		case closer:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(tokens)
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// Opens reports whether a token is a (, [ or {.
func (t Token) Opens() bool { return t.Text == "(" || t.Text == "[" || t.Text == "{" }
