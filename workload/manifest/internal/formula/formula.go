// Package formula evaluates the expressions of a manifest.
//
// expr-lang/expr parses them. Their tree is then turned into typed closures,
// which allocate nothing and so run over millions of elements far faster than
// a general evaluator. Only the operators and functions in this package exist,
// so an expression can reach no file or process.
package formula

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// The limits on an expression.
const (
	MaxLength = 2000
	MaxTerms  = 1e11 // that the sums of one buffer add in all
	maxDepth  = 4    // of sums in sums
)

// Formula is a parsed expression.
type Formula struct {
	Text  string
	Names []string // the variables, arrays and functions that it mentions
	root  ast.Node
}

// mark starts each name while it is parsed, so that none is taken for one of expr's own words, as "in" would be.
const mark = "µ"

var word = regexp.MustCompile(`"[^"]*"|'[^']*'|0[xX][0-9a-fA-F]+|(\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?|\.\d+(?:[eE][-+]?\d+)?)([fFkKMG]\b)?|[\pL_][\pL\pN_]*`)

// Parse parses an expression. A number may end in f, K, M or G.
func Parse(text string) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("an expression of %d characters is over the limit of %d", len(text), MaxLength)
	}
	f := &Formula{Text: strings.TrimSpace(text)}
	tree, err := parser.Parse(word.ReplaceAllStringFunc(text, func(w string) string {
		switch m := word.FindStringSubmatch(w); {
		case m[1] != "":
			if _, err := strconv.ParseInt(m[1], 10, 64); errors.Is(err, strconv.ErrRange) {
				m[1] += ".0"
			}
			if power := strings.Index("KMG", strings.ToUpper(m[2])); m[2] != "" && power >= 0 {
				return fmt.Sprintf("(%s*%d)", m[1], 1024<<(10*power))
			}
			return m[1]
		case strings.ContainsRune(`"'0`, rune(w[0])) || slices.Contains([]string{"and", "or", "not", "true", "false"}, w):
			return w
		}
		if !slices.Contains(f.Names, w) {
			f.Names = append(f.Names, w)
		}
		return mark + w
	}))
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("%q is not an expression: %s", f.Text, strings.ReplaceAll(syntax.Message, mark, ""))
	} else if err != nil {
		return nil, err
	}
	f.root = tree.Node
	return f, nil
}

// Mentions reports whether the expression has a name in it.
func (f *Formula) Mentions(name string) bool { return f != nil && slices.Contains(f.Names, name) }

// State is what changes between evaluations. Each goroutine needs its own.
type State struct {
	I int64 // the element's index

	// Sums add the size of each of their terms to Magnitude, and their number to Terms.
	Magnitude, Terms float64

	indices   [maxDepth]int64
	enclosing float64 // the turns of the sums now running, multiplied; 0 outside any
}

// Value is a compiled expression: whole if Int is set, and a text if neither function is.
type Value struct {
	Int  func(*State) int64
	Real func(*State) float64
	Text string
}

// Whole returns the value of a function that gives whole numbers.
func Whole(f func(*State) int64) Value {
	return Value{Int: f, Real: func(s *State) float64 { return float64(f(s)) }}
}

// Int returns a constant.
func Int(n int64) Value {
	return Value{Int: func(*State) int64 { return n }, Real: Real(float64(n)).Real}
}

// Real returns a constant.
func Real(x float64) Value { return Value{Real: func(*State) float64 { return x }} }

// Scope gives names their meaning.
type Scope struct {
	// Lookup returns the variable or, if index is not nil, the array element that a
	// path names: p[i].x has the path p, x, and expected.y[i] has expected, y.
	Lookup func(path []string, index func(*State) int64) (Value, error)

	// Random returns the numbers of the n-th call of rand(). Without it there is no rand().
	Random func(n int) Value

	// Terms is the most that sums may add for one element. With 0 there is no sum().
	Terms float64
}

// Compile compiles the expression. Both that and evaluating the value fail through package abort.
func (f *Formula) Compile(scope Scope) Value { return (&compiler{Scope: scope}).compile(f.root) }

// Number returns the value as a real number.
func (v Value) Number() func(*State) float64 {
	if v.Real == nil {
		abort.Fail("%q is not a number", v.Text)
	}
	return v.Real
}

// Exactly returns the value as a whole number, and fails where it is not one.
func (v Value) Exactly() func(*State) int64 {
	if v.Int != nil {
		return v.Int
	}
	number := v.Number()
	return func(s *State) int64 {
		x := number(s)
		if x != math.Trunc(x) {
			abort.Fail("%v is not a whole number; ceildiv and div round a quotient", x)
		} else if !(x >= -0x1p63 && x < 0x1p63) {
			abort.Fail("%v does not fit in 64 bits", x)
		}
		return int64(x)
	}
}

// String spells a constant value as C would read it.
func (v Value) String() string {
	switch {
	case v.Int != nil:
		return strconv.FormatInt(v.Int(new(State)), 10)
	case v.Real == nil:
		return v.Text
	}
	x := v.Real(new(State))
	if x == math.Trunc(x) && math.Abs(x) < 0x1p63 {
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Index gives the index of an array's element.
type Index = func(*State) int64
