package cdecl

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

// cursor reads a list of tokens, with names as a scope sees them.
type cursor struct {
	scope *Scope
	rest  []Token
}

func (c *cursor) at(i int) Token    { return preprocess.At(c.rest, i) }
func (c *cursor) text(i int) string { return c.at(i).Text }
func (c *cursor) isName(i int) bool { return c.at(i).Kind == preprocess.Name }

// take passes some tokens, and returns them.
func (c *cursor) take(n int) []Token {
	n = min(n, len(c.rest))
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) accept(text string) bool {
	if c.text(0) != text {
		return false
	}
	c.take(1)
	return true
}

// inside passes the brackets that are next, and returns what they hold. It passes nothing if none are next.
func (c *cursor) inside() []Token {
	if !c.at(0).Opens() {
		return nil
	}
	end := preprocess.Closing(c.rest, 0)
	return c.take(end + 1)[1:end:end]
}

// item passes and returns all up to the next comma that is outside brackets.
func (c *cursor) item() []Token {
	i := 0
	for i < len(c.rest) && c.text(i) != "," {
		i = after(c.rest, i)
	}
	return c.take(i)
}

// templateArgs passes <...> if that is next.
func (c *cursor) templateArgs() (args [][]Token, ok bool) {
	inner, length := angles(c.rest)
	c.take(length)
	return Split(inner), length > 0
}

// Split splits a list at the commas that are outside all brackets, a template's too.
func Split(list []Token) [][]Token {
	var items [][]Token
	for c := (cursor{rest: list}); len(c.rest) > 0; c.accept(",") {
		items = append(items, c.item())
	}
	return items
}

// after returns the index that follows a token, with the brackets that it opens or its template arguments.
func after(tokens []Token, i int) int {
	if tokens[i].Opens() {
		return preprocess.Closing(tokens, i) + 1
	}
	if tokens[i].Kind != preprocess.Name {
		return i + 1
	}
	_, length := angles(tokens[i+1:])
	return i + 1 + length
}

// maxAngles is how many tokens a template's arguments may have.
const maxAngles = 1000

// angles returns what the <...> at the start of some tokens holds, and its length, which is 0 if there is none.
func angles(tokens []Token) (inner []Token, length int) {
	if preprocess.At(tokens, 0).Text != "<" {
		return nil, 0
	}
	tokens = tokens[:min(len(tokens), maxAngles)]
	depth := 1
	for i := 1; i < len(tokens); i++ {
		switch t := tokens[i]; t.Text {
		case "(", "[":
			i = preprocess.Closing(tokens, i)
		case ")", "]", "{", "}", ";":
			return nil, 0
		case "<":
			if tokens[i-1].Kind == preprocess.Name {
				depth++
			}
		case ">", ">>", ">>>":
			if len(t.Text) < depth {
				depth -= len(t.Text)
				continue
			}
			t.Text = ">" // its other characters close the lists within
			return slices.Concat(tokens[1:i], slices.Repeat([]Token{t}, depth-1)), i + 1
		}
	}
	return nil, 0
}

// path is a name with its qualifiers, as in a::b<int>::c.
type path []step

type step struct {
	name    string // "" for the :: that begins a path
	args    [][]Token
	hasArgs bool
}

// path passes a name and returns it, or nil if none is next.
func (c *cursor) path() path {
	var p path
	if c.text(0) == "::" && c.isName(1) {
		c.take(1)
		p = path{{}}
	}
	for c.isName(0) || c.text(0) == "~" && c.isName(1) {
		c.accept("template")
		s := step{name: c.unqualifiedName()}
		s.args, s.hasArgs = c.templateArgs()
		p = append(p, s)
		if c.text(0) != "::" || !c.isName(1) && c.text(1) != "~" {
			break
		}
		c.take(1)
	}
	return p
}

// unqualifiedName passes a name such as x, ~Cell or operator+=.
func (c *cursor) unqualifiedName() string {
	switch c.text(0) {
	case "~":
		return preprocess.Join(c.take(2))
	case "operator":
		return preprocess.Join(c.take(operatorLength(c.rest)))
	}
	return preprocess.Join(c.take(1))
}

// operatorLength returns how many tokens the name of an operator has.
func operatorLength(tokens []Token) int {
	length := 2
	for length < len(tokens) && tokens[length].Text != "(" && tokens[length].Text != ";" {
		length++
	}
	return length
}

func (p path) last() step {
	if len(p) == 0 {
		return step{}
	}
	return p[len(p)-1]
}

// String returns the path without template arguments.
func (p path) String() string {
	var names []string
	for _, s := range p {
		names = append(names, s.name)
	}
	return strings.TrimPrefix(strings.Join(names, "::"), "::")
}

// Unqualified returns a name without its namespaces.
func Unqualified(name string) string { return name[strings.LastIndex(name, ":")+1:] }
