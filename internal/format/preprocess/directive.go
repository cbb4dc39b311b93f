package preprocess

import (
	"slices"
	"strconv"
	"strings"
)

// input is a file that is being read.
type input struct {
	lexer
	path       string
	conditions []condition // those now open
	items      int         // how many tokens and directives have been met outside any condition
	guard      string      // the macro of an #ifndef that began the file and has no #else
}

// condition is an #if with its branches.
type condition struct {
	active  bool     // this branch is being compiled
	decided bool     // no later branch can be
	tested  []string // the undefined macros that its branches have tested
}

func (in *input) active() bool {
	return len(in.conditions) == 0 || in.conditions[len(in.conditions)-1].active
}

func (r *reader) current() *input { return r.open[len(r.open)-1] }

// nextInFiles returns the next token that is compiled, after obeying the directives before it.
func (r *reader) nextInFiles() Token {
	for len(r.open) > 0 && r.err == nil {
		in := r.current()
		t := in.next()
		if t.Kind == End {
			r.leave()
			continue
		}
		if len(in.conditions) == 0 {
			in.items++
		}
		if t.Text == "#" && t.startsLine {
			t = r.directive(in, t)
		}
		if t.Kind != End && in.active() {
			return t
		}
	}
	return Token{}
}

// directive obeys the line that a # begins. It returns a token only for a pragma.
func (r *reader) directive(in *input, hash Token) Token {
	line := in.restOfLine()
	hash.site.end = int32(in.at)
	if At(line, 0).Text != "pragma" {
		r.parts[in.part].directives = append(r.parts[in.part].directives, hash.site)
	}
	if len(line) == 0 {
		return Token{}
	}
	word, operands := line[0].Text, line[1:]
	if r.conditional(in, word, operands) || !in.active() {
		return Token{}
	}
	switch word {
	case "define":
		r.defineHere(parseMacro(operands))
	case "undef":
		delete(r.defined, At(operands, 0).Text)
	case "include", "include_next":
		r.include(hash, operands)
	case "error":
		r.Errors = append(r.Errors, Message{Text: Join(operands), File: hash.File, Line: hash.Line})
	case "line":
		in.renumber(r.expandAll(operands, false))
	case "pragma":
		if At(operands, 0).Text != "once" {
			return r.pragma(hash, operands)
		}
		r.guards[in.path] = ""
	default:
		in.renumber(line) // as in the output of a preprocessor
	}
	return Token{}
}

func (r *reader) pragma(at Token, operands []Token) Token {
	return at.as(Pragma, "#pragma "+Join(r.expandAll(operands, false)))
}

func (in *input) renumber(operands []Token) {
	line, err := strconv.Atoi(At(operands, 0).Text)
	if err != nil {
		return
	}
	in.line = line - 1 // the directive's own line has yet to end
	if file, err := strconv.Unquote(At(operands, 1).Text); err == nil {
		in.file = file
	}
}

func (r *reader) defineHere(m *Macro) {
	if m == nil {
		return
	}
	for _, in := range r.open {
		for _, c := range in.conditions {
			r.spend(len(c.tested) + 1)
			m.Guards = append(m.Guards, c.tested...)
		}
	}
	slices.Sort(m.Guards)
	m.Guards = slices.Compact(m.Guards)
	m.Overridable = slices.Contains(m.Guards, m.Name)
	r.define(m)
}

// conditional obeys a directive of the #if family, and reports whether it was one.
func (r *reader) conditional(in *input, word string, operands []Token) bool {
	switch word {
	case "if", "ifdef", "ifndef":
		if in.items == 1 && len(in.conditions) == 0 && word == "ifndef" {
			in.guard = At(operands, 0).Text
		}
		in.conditions = append(in.conditions, condition{decided: !in.active()})
	case "elif", "elifdef", "elifndef", "else":
		if len(in.conditions) == 1 {
			in.guard = ""
		}
	case "endif":
		in.conditions = in.conditions[:max(len(in.conditions)-1, 0)]
		return true
	default:
		return false
	}
	if len(in.conditions) > 0 {
		c := &in.conditions[len(in.conditions)-1]
		c.active = !c.decided && r.holds(word, operands)
		c.decided = c.decided || c.active
	}
	return true
}

// holds evaluates the condition of a branch. One that makes no sense is false.
func (r *reader) holds(word string, operands []Token) bool {
	switch strings.TrimPrefix(word, "el") {
	case "ifdef":
		return r.isDefined(At(operands, 0))
	case "ifndef":
		return !r.isDefined(At(operands, 0))
	case "if":
		value, ok := evaluate(r.expandAll(operands, true), true)
		return ok && value != 0
	}
	return true
}

func (r *reader) isDefined(name Token) bool {
	if r.defined[name.Text] != nil || name.Text == "__has_include" {
		return true
	}
	r.noteTested(name, false)
	return false
}

// noteTested records that the innermost condition asks about an undefined macro.
func (r *reader) noteTested(name Token, valued bool) {
	if name.Kind != Name {
		return
	}
	conditions := r.current().conditions
	c := &conditions[len(conditions)-1]
	c.tested = append(c.tested, name.Text)
	if i, known := r.tested[name.Text]; known {
		r.Undefined[i].Valued = r.Undefined[i].Valued || valued
		return
	}
	r.tested[name.Text] = len(r.Undefined)
	r.Undefined = append(r.Undefined, Tested{Name: name.Text, Valued: valued, File: name.File, Line: name.Line})
}
