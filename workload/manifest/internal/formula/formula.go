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
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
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

// token matches a string, a hexadecimal number, a decimal number with its suffix, or a name.
var token = regexp.MustCompile(`"[^"]*"|'[^']*'|0[xX][0-9a-fA-F]+` +
	`|(\d[\d_]*\.?\d*(?:[eE][-+]?\d+)?|\.\d+(?:[eE][-+]?\d+)?)([fFkKMG]\b)?` +
	`|[\pL_][\pL\pN_]*`)

// keywords are the words of expr that expressions have too.
var keywords = []string{"and", "or", "not", "true", "false"}

// Parse parses an expression. A number may end in f, K, M or G.
func Parse(text string) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("an expression of %d characters is over the limit of %d", len(text), MaxLength)
	}
	f := &Formula{Text: strings.TrimSpace(text)}
	tree, err := parser.Parse(token.ReplaceAllStringFunc(text, f.translate))
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("%q is not an expression: %s", f.Text, strings.ReplaceAll(syntax.Message, mark, ""))
	}
	if err != nil {
		return nil, err
	}
	f.root = tree.Node
	return f, nil
}

// translate spells a token for expr, and notes it if it is a name.
func (f *Formula) translate(text string) string {
	m := token.FindStringSubmatch(text)
	if decimal, suffix := m[1], m[2]; decimal != "" {
		return translateNumber(decimal, suffix)
	}
	isStringOrHex := strings.ContainsRune(`"'0`, rune(text[0]))
	if isStringOrHex || slices.Contains(keywords, text) {
		return text
	}
	if !f.Mentions(text) {
		f.Names = append(f.Names, text)
	}
	return mark + text
}

var units = map[string]int{"k": 1 << 10, "K": 1 << 10, "M": 1 << 20, "G": 1 << 30}

func translateNumber(decimal, suffix string) string {
	if _, err := strconv.ParseInt(decimal, 10, 64); errors.Is(err, strconv.ErrRange) {
		decimal += ".0" // expr would refuse it as a whole number
	}
	if unit, ok := units[suffix]; ok {
		return fmt.Sprintf("(%s*%d)", decimal, unit)
	}
	return decimal
}

// Mentions reports whether the expression has a name in it.
func (f *Formula) Mentions(name string) bool { return f != nil && slices.Contains(f.Names, name) }

// Algebraic reports whether the expression calls no function that is often written in other ways, as tanh and erfc are.
func (f *Formula) Algebraic() bool {
	return !slices.ContainsFunc(f.Names, func(name string) bool {
		function, _ := lookupFunction(name)
		return function.transcendental
	})
}

// Index gives the index of an array's element.
type Index = func(*State) int64

// AnyIndex is the step of a path to an element of an array field.
const AnyIndex = "[]"

// ErrSecondIndex is an index after a buffer's own.
var ErrSecondIndex = errors.New("a buffer takes one index, as in a[row*width + column]")

// Scope gives names their meaning.
type Scope struct {
	// Lookup returns the variable or, if index is not nil, the array element that a
	// path names: p[i].x has the path p, x, and expected.y[i] has expected, y.
	Lookup func(path []string, index Index) (Value, error)

	// LookupWithin, if set, takes the place of Lookup, and lets array fields have any expression as an index.
	// p[i].corner[k].x has the path p, corner, [AnyIndex], x, and k is the first of the inner indices.
	// For Lookup such an index must be a plain number, and is a step such as "[2]".
	LookupWithin func(path []string, index Index, inner []Index) (Value, error)

	// Random returns the numbers of the n-th call of rand(). Without it there is no rand().
	Random func(n int) Value

	// Sums says that there is a sum().
	Sums bool

	// Rounding, if set, gives the value a bound; see [NotingBound].
	Rounding *Rounding
}

// Compile compiles the expression. Both that and evaluating the value fail through package abort.
func (f *Formula) Compile(scope Scope) Value { return (&compiler{Scope: scope}).compile(f.root) }
