package preprocess

import (
	"math"
	"strconv"
	"strings"
)

// Eval returns the value of an integer expression of literals, in which a number may have a minus sign.
func Eval(tokens []Token) (int64, bool) { return evaluate(tokens, false) }

// evaluate is [Eval]. In a condition every type has 64 bits.
func evaluate(tokens []Token, condition bool) (int64, bool) {
	e := evaluator{tokens: tokens, condition: condition}
	v := e.ternary()
	return v.n, !e.failed && !v.undefined && len(e.tokens) == 0
}

// integer is a value with as much of its type as matters.
type integer struct {
	n         int64
	unsigned  bool
	long      bool
	undefined bool // as after a division by zero, which does no harm in a branch that is not taken
}

// with returns a value of the same type.
func (v integer) with(n int64) integer {
	v.n = n
	if v.unsigned && !v.long {
		v.n = int64(uint32(n))
	}
	return v
}

func truth(holds, undefined bool) integer {
	if holds {
		return integer{n: 1, undefined: undefined}
	}
	return integer{undefined: undefined}
}

type evaluator struct {
	tokens    []Token
	condition bool
	depth     int
	failed    bool
}

var (
	wordOperators = map[string]string{"and": "&&", "or": "||", "not": "!"}
	precedence    = map[string]int{
		"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
		"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
	}
)

func (e *evaluator) peek() string {
	text := At(e.tokens, 0).Text
	if operator := wordOperators[text]; operator != "" {
		return operator
	}
	return text
}

func (e *evaluator) accept(text string) bool {
	if e.peek() != text {
		return false
	}
	e.tokens = e.tokens[1:]
	return true
}

func (e *evaluator) expect(text string) { e.failed = !e.accept(text) || e.failed }

// nested evaluates a part, unless that goes too deep.
func (e *evaluator) nested(part func() integer) integer {
	if e.depth >= maxDepth || e.failed {
		e.failed = true
		return integer{}
	}
	e.depth++
	defer func() { e.depth-- }()
	return part()
}

func (e *evaluator) ternary() integer {
	test := e.binary(1)
	if !e.accept("?") {
		return test
	}
	yes := e.nested(e.ternary)
	e.expect(":")
	no := e.nested(e.ternary)
	switch {
	case test.undefined:
		return test
	case test.n != 0:
		return yes
	}
	return no
}

func (e *evaluator) binary(lowest int) integer {
	left := e.unary()
	for operator := e.peek(); precedence[operator] >= lowest; operator = e.peek() {
		e.accept(operator)
		left = apply(operator, left, e.binary(precedence[operator]+1))
	}
	return left
}

func (e *evaluator) unary() integer {
	switch {
	case e.accept("+"):
		return e.nested(e.unary)
	case e.accept("-"):
		v := e.nested(e.unary)
		return v.with(-v.n)
	case e.accept("~"):
		v := e.nested(e.unary)
		return v.with(^v.n)
	case e.accept("!"):
		v := e.nested(e.unary)
		return truth(v.n == 0, v.undefined)
	case e.accept("("):
		v := e.nested(e.ternary)
		e.expect(")")
		return v
	}
	v, ok := literal(At(e.tokens, 0))
	if !ok {
		e.failed = true
		return integer{}
	}
	e.tokens = e.tokens[1:]
	v.long = v.long || e.condition
	return v
}

func literal(t Token) (integer, bool) {
	switch {
	case t.Text == "true" || t.Text == "false":
		return truth(t.Text == "true", false), true
	case t.Text == `'\0'`:
		return integer{}, true
	case t.Kind == Char:
		c, _, rest, err := strconv.UnquoteChar(t.Text[1:], '\'')
		return integer{n: int64(c)}, err == nil && rest == "'"
	case t.Kind != Number:
		return integer{}, false
	}
	text := strings.ToLower(strings.ReplaceAll(t.Text, "'", ""))
	digits := strings.TrimRight(text, "ul")
	suffix := text[len(digits):]
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil && n < 0 {
		return integer{n: n}, true
	}
	n, err := strconv.ParseUint(digits, 0, 64)
	return integer{
		n:        int64(n),
		unsigned: strings.Contains(suffix, "u") || n > math.MaxInt64,
		long:     strings.Contains(suffix, "l") || n > math.MaxUint32,
	}, err == nil
}

func apply(operator string, a, b integer) integer {
	undefined := a.undefined || b.undefined
	switch operator {
	case "&&":
		return truth(a.n != 0 && b.n != 0, a.undefined || a.n != 0 && b.undefined)
	case "||":
		return truth(a.n != 0 || b.n != 0, a.undefined || a.n == 0 && b.undefined)
	case "<<", ">>":
		a.undefined = undefined || b.n < 0 || b.n > 63
	default:
		long := a.long || b.long
		unsigned := a.unsigned && a.long == long || b.unsigned && b.long == long
		common := integer{unsigned: unsigned, long: long, undefined: undefined}
		a, b = common.with(a.n), common.with(b.n)
	}
	if (operator == "/" || operator == "%") && b.n == 0 {
		return integer{undefined: true}
	}
	if a.unsigned {
		return calculate(operator, uint64(a.n), uint64(b.n), a)
	}
	return calculate(operator, a.n, b.n, a)
}

// calculate applies an operator, and gives a number the type of like.
func calculate[T int64 | uint64](operator string, a, b T, like integer) integer {
	var n T
	switch operator {
	case "+":
		n = a + b
	case "-":
		n = a - b
	case "*":
		n = a * b
	case "/":
		n = a / b
	case "%":
		n = a % b
	case "&":
		n = a & b
	case "|":
		n = a | b
	case "^":
		n = a ^ b
	case "<<":
		n = a << uint64(b)
	case ">>":
		n = a >> uint64(b)
	default:
		holds := map[string]bool{"==": a == b, "!=": a != b, "<": a < b, ">": a > b, "<=": a <= b, ">=": a >= b}
		return truth(holds[operator], like.undefined)
	}
	return like.with(int64(n))
}
