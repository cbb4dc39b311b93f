package ptx

import (
	"math"
	"strconv"
	"strings"
)

func integer(value int64) Operand { return Operand{Kind: Constant, Literal: S64, Bits: uint64(value)} }

// literal reads one number.
func (p *parser) literal() Operand {
	line := p.token.line
	text := strings.ToLower(p.take(number, "a number"))
	value := integer(0)
	var err error
	switch {
	case len(text) == 10 && strings.HasPrefix(text, "0f"):
		value.Literal = F32
		value.Bits, err = strconv.ParseUint(text[2:], 16, 32)
	case len(text) == 18 && strings.HasPrefix(text, "0d"):
		value.Literal = F64
		value.Bits, err = strconv.ParseUint(text[2:], 16, 64)
	case !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".e"):
		var decimal float64
		decimal, err = strconv.ParseFloat(text, 64)
		value.Literal = F64
		value.Bits = math.Float64bits(decimal)
	default:
		value.Bits, err = strconv.ParseUint(strings.TrimSuffix(text, "u"), 0, 64)
	}
	if err != nil {
		p.failAt(line, "%.60q is not a number of 64 bits", text)
	}
	return value
}

// count reads a whole number that is at most limit.
func (p *parser) count(what string, limit int64) int64 {
	line := p.token.line
	value := p.literal()
	if value.Literal != S64 || value.Bits > uint64(limit) {
		p.failAt(line, "%s must be a whole number of at most %d", what, limit)
		return 0
	}
	return int64(value.Bits)
}

var precedence = map[string]int{"|": 1, "^": 2, "&": 3, "<<": 4, ">>": 4, "+": 5, "-": 5, "*": 6, "/": 6}

// expression reads a constant expression whose operators bind tighter than floor.
func (p *parser) expression(floor int) Operand {
	return p.operators(p.factor(), floor)
}

// operators reads the rest of an expression that starts with left.
func (p *parser) operators(left Operand, floor int) Operand {
	for precedence[p.token.text] > floor {
		operator := p.next().text
		right := p.expression(precedence[operator])
		if left.Literal != S64 || right.Literal != S64 {
			p.fail("%q is read only between integers", operator)
		}
		left = integer(p.apply(operator, int64(left.Bits), int64(right.Bits)))
	}
	return left
}

func (p *parser) apply(operator string, a, b int64) int64 {
	switch operator {
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "<<":
		return a << uint64(b)
	case ">>":
		return a >> uint64(b)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	}
	if b == 0 {
		p.fail("a constant is divided by zero")
		return 0
	}
	return a / b
}

func (p *parser) factor() Operand {
	defer p.nest()()
	switch {
	case p.accept("-"):
		return negative(p.factor())
	case p.accept("+"):
		return p.factor()
	case p.accept("~"):
		return integer(^int64(p.factor().Bits))
	case p.accept("WARP_SZ"):
		return integer(32)
	case p.accept("("):
		value := p.expression(0)
		p.expect(")")
		return value
	}
	return p.literal()
}

func negative(value Operand) Operand {
	if value.Literal == S64 {
		return integer(-int64(value.Bits))
	}
	value.Bits ^= 1 << (value.Literal.Bits() - 1)
	return value
}

// offset reads the "+8" that may follow a name.
func (p *parser) offset() int64 {
	if p.token.text != "+" && p.token.text != "-" {
		return 0
	}
	return int64(p.operators(integer(0), 0).Bits)
}
