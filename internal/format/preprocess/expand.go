package preprocess

import (
	"strconv"
	"strings"
)

// expander replaces the macros in a stream of tokens.
type expander struct {
	*reader
	frames    []frame      // read before the source, the last first
	source    func() Token // may be nil
	condition bool         // the tokens are those of an #if
}

// frame is tokens that wait to be read. Their macro, if they have one, is not expanded until they have been.
type frame struct {
	tokens []Token
	macro  *Macro
}

// expandAll returns a list of tokens with its macros expanded.
func (r *reader) expandAll(tokens []Token, condition bool) []Token {
	if !r.descend() {
		return nil
	}
	e := expander{reader: r, frames: []frame{{tokens: tokens}}, condition: condition}
	var out []Token
	for t := e.next(); t.Kind != End; t = e.next() {
		out = append(out, t)
	}
	r.depth--
	return out
}

// raw returns the next token as it is.
func (e *expander) raw() Token {
	for len(e.frames) > 0 {
		top := &e.frames[len(e.frames)-1]
		if len(top.tokens) > 0 && e.err == nil {
			t := top.tokens[0]
			top.tokens = top.tokens[1:]
			if t.Kind == Name && e.expanding[e.defined[t.Text]] {
				t.painted = true
			}
			return t
		}
		delete(e.expanding, top.macro)
		e.frames = e.frames[:len(e.frames)-1]
	}
	if e.source == nil || e.err != nil {
		return Token{}
	}
	return e.source()
}

// next returns the next token that is no macro.
func (e *expander) next() Token {
	for {
		t := e.raw()
		if t.Kind != Name || t.painted {
			return t
		}
		m := e.defined[t.Text]
		if m == nil {
			return e.builtIn(t)
		}
		if !e.expand(m, t) {
			return t
		}
	}
}

// expand puts a macro's replacement next in line, unless it needs arguments and none follow.
func (e *expander) expand(m *Macro, name Token) bool {
	u := use{Expansion: &Expansion{Macro: m, Parent: name.From}, reader: e.reader, name: name}
	site := name.site
	if m.FunctionLike {
		list := e.bracketed()
		if list == nil {
			return false
		}
		site = site.through(list[len(list)-1].site)
		u.args = arguments(m, list[1:max(len(list)-1, 1)])
		u.expanded = map[int][]Token{}
	}
	e.last = name
	tokens := u.substitute(m.Body)
	for i := range tokens {
		tokens[i].site = site
	}
	if len(tokens) > 0 {
		tokens[0].Spaced = name.Spaced
	}
	e.expanding[m] = true
	e.frames = append(e.frames, frame{tokens: tokens, macro: m})
	return true
}

// bracketed reads from a ( to its ). It returns nil, and reads nothing, if none is next.
func (e *expander) bracketed() []Token {
	t := e.raw()
	if t.Text != "(" {
		if t.Kind != End {
			e.frames = append(e.frames, frame{tokens: []Token{t}})
		}
		return nil
	}
	list := []Token{t}
	for depth := 1; depth > 0; {
		t := e.raw()
		switch t.Text {
		case "":
			return list
		case "(":
			depth++
		case ")":
			depth--
		}
		e.spend(1)
		list = append(list, t)
	}
	return list
}

// arguments returns one list of tokens for each of a macro's parameters.
func arguments(m *Macro, list []Token) [][]Token {
	args := make([][]Token, len(m.Params))
	index, start := 0, 0
	for i := 0; i < len(list) && index < len(args)-1; i++ {
		switch list[i].Text {
		case "(":
			i = Closing(list, i)
		case ",":
			args[index] = list[start:i]
			index++
			start = i + 1
		}
	}
	if index < len(args) {
		args[index] = list[start:]
	}
	return args
}

// builtIn returns what a name that no #define gave stands for, which is mostly itself.
func (e *expander) builtIn(t Token) Token {
	switch {
	case t.Text == "__LINE__":
		return t.as(Number, strconv.Itoa(t.Line))
	case t.Text == "__FILE__":
		return t.as(String, strconv.Quote(t.File))
	case t.Text == "__COUNTER__":
		e.counter++
		return t.as(Number, strconv.Itoa(e.counter-1))
	case t.Text == "_Pragma":
		return e.pragmaOperator(t)
	case e.condition:
		return e.inCondition(t)
	}
	return t
}

func (e *expander) pragmaOperator(t Token) Token {
	list := e.bracketed()
	if list == nil {
		return t
	}
	t.site = t.site.through(list[len(list)-1].site)
	text, _ := strconv.Unquote(At(e.expandAll(list, false), 1).Text) // a wrong one is the compiler's to report
	return e.pragma(t, Lex(text))
}

// inCondition returns the number that a name, with its operand, stands for in an #if.
func (e *expander) inCondition(t Token) Token {
	if t.Text == "true" || t.Text == "false" || wordOperators[t.Text] != "" {
		return t
	}
	operand := e.bracketed()
	truth := false
	switch {
	case t.Text == "defined" && operand == nil:
		truth = e.isDefined(e.raw())
	case t.Text == "defined":
		truth = e.isDefined(At(operand, 1))
	case t.Text == "__has_include" && len(operand) > 2:
		header := e.header(operand[1 : len(operand)-1])
		truth = e.find(header) != "" || e.options.HasHeader != nil && e.options.HasHeader(header.Name)
	case !strings.HasPrefix(t.Text, "__has_"):
		e.noteTested(t, true)
	}
	if truth {
		return t.as(Number, "1")
	}
	return t.as(Number, "0")
}

func (t Token) as(kind Kind, text string) Token {
	t.Kind = kind
	t.Text = text
	return t
}

// through returns a span that reaches the end of a later one.
func (s span) through(later span) span {
	if later.part == s.part {
		s.end = max(s.end, later.end)
	}
	return s
}

// Expand returns the tokens of a text, with macros expanded as they were last defined.
// It returns nil if they pass a limit.
func (f *File) Expand(text string) []Token {
	r := reader{File: &File{}, defined: f.Macros, expanding: map[*Macro]bool{}}
	expanded := r.expandAll(Lex(text), false)
	if r.err != nil {
		return nil
	}
	return expanded
}
