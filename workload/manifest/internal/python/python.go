// Package python works out Python's expressions, as tuning files hold them, with no interpreter.
//
// It parses an expression into closures. Only the operators and functions in this
// package exist, so an expression can reach no file or process, and its work is bounded.
package python

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// The limits on an expression.
const (
	maxLength = 100_000 // characters
	maxDepth  = 100     // of brackets and operators within each other
	maxBits   = 256     // of a whole number
)

// ErrDivision is Python's ZeroDivisionError.
var ErrDivision = errors.New("division by zero")

// Expression is a parsed expression. It is safe for concurrent use.
type Expression struct {
	Text  string
	Names []string // the variables that it needs
	root  term
}

// A term works out a part of an expression. It fails through package abort.
type term func(*frame) Value

// Parse parses an expression.
func Parse(text string) (*Expression, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("an expression of %d characters is over the limit of %d", len(text), maxLength)
	}
	e := &Expression{Text: strings.TrimSpace(text)}
	err := abort.Try(func() {
		p := &parser{tokens: split(text)}
		e.root = p.whole()
		for _, name := range p.names {
			if !slices.Contains(e.Names, name) {
				e.Names = append(e.Names, name)
			}
		}
	})
	return e, err
}

// Eval works the expression out. lookup gives a variable's value, or nil if there is none. The
// expression may take so many steps, each of which makes or looks at one item of a list or a string.
func (e *Expression) Eval(lookup func(name string) Value, steps int) (v Value, err error) {
	f := &frame{lookup: lookup, limit: steps}
	err = abort.Try(func() { v = e.root(f) })
	return v, err
}

// frame is the state of one evaluation.
type frame struct {
	lookup       func(string) Value
	bound        []binding // by the comprehensions that are running, the innermost last
	steps, limit int
}

type binding struct {
	name  string
	value Value
}

func (f *frame) variable(name string) Value {
	for _, b := range slices.Backward(f.bound) {
		if b.name == name {
			return b.value
		}
	}
	v := f.lookup(name)
	if v == nil {
		abort.Fail("there is no name %q", name)
	}
	return v
}

// spend takes steps from the allowance, before they are made.
func (f *frame) spend(steps int64) {
	if steps > int64(f.limit-f.steps) {
		abort.Fail("it is over the limit of %d steps", f.limit)
	}
	f.steps += int(max(steps, 0))
}
