package preprocess

import (
	"slices"
	"strconv"
)

// Macro is a macro's definition.
type Macro struct {
	Name         string
	FunctionLike bool
	Params       []string // the last of a variadic macro is __VA_ARGS__, unless it is named
	Variadic     bool
	Body         []Token
	File         string
	Line         int

	Given       bool     // by the options or the language, and not by the source
	Guards      []string // the undefined macros that the conditions around it test
	Overridable bool     // it is among its own guards, so a -D takes its place
}

// parseMacro reads what follows #define. It returns nil if that is no definition.
func parseMacro(tokens []Token) *Macro {
	name := At(tokens, 0)
	if name.Kind != Name {
		return nil
	}
	m := &Macro{Name: name.Text, File: name.File, Line: name.Line, Body: tokens[1:]}
	if next := At(tokens, 1); next.Text != "(" || next.Spaced {
		return m
	}
	end := Closing(tokens, 1)
	if end == len(tokens) {
		return nil
	}
	m.FunctionLike = true
	m.Body = tokens[end+1:]
	for i := 2; i < end; i++ {
		switch {
		case tokens[i].Kind == Name:
			m.Params = append(m.Params, tokens[i].Text)
		case tokens[i].Text == "...":
			m.Variadic = true
			if tokens[i-1].Kind != Name {
				m.Params = append(m.Params, "__VA_ARGS__")
			}
		}
	}
	return m
}

// use is a macro with its arguments, while they are put into its body.
type use struct {
	*Expansion
	reader   *reader
	name     Token
	args     [][]Token
	expanded map[int][]Token // the arguments that have been needed with their own macros expanded
}

// substitute returns a part of the macro's body with the arguments in place, and # and ## done.
func (u *use) substitute(body []Token) []Token {
	var out []Token
	pasting := false   // a ## has just been passed
	leftEmpty := false // and what came before it gave no token
	for i := 0; i < len(body) && u.reader.err == nil; {
		if body[i].Text == "##" {
			pasting = true
			i++
			continue
		}
		piece, used := u.piece(body[i:], pasting)
		gaveNothing := len(piece) == 0
		switch {
		case !pasting || leftEmpty || len(out) == 0:
			leftEmpty = gaveNothing
		case out[len(out)-1].Text == "," && u.isVariadic(body[i]):
			if gaveNothing { // as GCC and the compilers that follow it do
				out = out[:len(out)-1]
			}
		case !gaveNothing:
			out = append(out[:len(out)-1], u.paste(out[len(out)-1], piece[0])...)
			piece = piece[1:]
		}
		u.reader.spend(len(piece) + 1)
		out = append(out, piece...)
		pasting = false
		i += used
	}
	return out
}

// piece returns what the start of a body stands for, and how many of its tokens that took.
func (u *use) piece(body []Token, pasting bool) (piece []Token, used int) {
	first := body[0]
	if index := u.param(At(body, 1)); first.Text == "#" && index >= 0 {
		text := strconv.Quote(Join(u.args[index]))
		u.reader.spend(len(text))
		return []Token{u.own(Token{Kind: String, Text: text, Spaced: first.Spaced})}, 2
	}
	if first.Text == "__VA_OPT__" && At(body, 1).Text == "(" && u.Macro.Variadic {
		end := Closing(body, 1)
		if len(u.args[len(u.args)-1]) > 0 && u.reader.descend() {
			piece = u.substitute(body[2:end])
			u.reader.depth--
		}
		return piece, end + 1
	}
	index := u.param(first)
	if index < 0 {
		return []Token{u.own(first)}, 1
	}
	piece = u.args[index]
	if !pasting && At(body, 1).Text != "##" {
		piece = u.expandedArg(index)
	}
	piece = slices.Clone(piece)
	if len(piece) > 0 {
		piece[0].Spaced = first.Spaced
	}
	return piece, 1
}

func (u *use) expandedArg(index int) []Token {
	if _, done := u.expanded[index]; !done {
		u.expanded[index] = u.reader.expandAll(u.args[index], false)
	}
	return u.expanded[index]
}

// param returns the index of the parameter that a token names, or -1.
func (u *use) param(t Token) int { return slices.Index(u.Macro.Params, t.Text) }

func (u *use) isVariadic(t Token) bool { return u.Macro.Variadic && u.param(t) == len(u.args)-1 }

// own marks a token as one that this use gave.
func (u *use) own(t Token) Token {
	t.File = u.name.File
	t.Line = u.name.Line
	t.From = u.Expansion
	return t
}

func (u *use) paste(left, right Token) []Token {
	u.reader.spend(len(left.Text) + len(right.Text))
	tokens := Lex(left.Text + right.Text)
	for i := range tokens {
		tokens[i] = u.own(tokens[i])
		tokens[i].Spaced = left.Spaced
	}
	return tokens
}
