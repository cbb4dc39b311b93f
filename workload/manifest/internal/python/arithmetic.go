package python

import (
	"math"
	"math/big"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// apply works out an arithmetic operator.
func (f *frame) apply(a Value, operator string, b Value) Value {
	_, aIsTruth := a.(bool)
	_, bIsTruth := b.(bool)
	a, b = counted(a), counted(b)
	if aIsTruth && bIsTruth && strings.Contains("&|^", operator) {
		return Truth(applyToInts(a, operator, b))
	}
	if isInt(a) && isInt(b) {
		return applyToInts(a, operator, b)
	}
	x, aIsNumber := Real(a)
	y, bIsNumber := Real(b)
	var result Value
	if aIsNumber && bIsNumber {
		result = applyToReals(x, operator, y)
	} else {
		result = f.applyToSequences(a, operator, b)
	}
	if result == nil {
		abort.Fail("%s %s %s is not supported", kindOf(a), operator, kindOf(b))
	}
	return result
}

func isInt(v Value) bool {
	switch v.(type) {
	case int64, *big.Int:
		return true
	}
	return false
}

func wide(v Value) *big.Int {
	if n, ok := v.(int64); ok {
		return big.NewInt(n)
	}
	return v.(*big.Int)
}

// normal returns a whole number as a Value.
func normal(n *big.Int) Value {
	if n.IsInt64() {
		return n.Int64()
	}
	checkBits(float64(n.BitLen()))
	return n
}

func checkBits(bits float64) {
	if bits > maxBits {
		abort.Fail("a whole number is over the limit of %d bits", maxBits)
	}
}

func checkDivisor(operator string, isZero bool) {
	if isZero && (operator == "/" || operator == "//" || operator == "%") {
		abort.Fail("%w", ErrDivision)
	}
}

// applyToInts takes a short cut for small numbers that are not negative, as nearly all are.
func applyToInts(a Value, operator string, b Value) Value {
	x, aFits := a.(int64)
	y, bFits := b.(int64)
	checkDivisor(operator, bFits && y == 0)
	if aFits && bFits && uint64(x|y) <= math.MaxInt32 {
		switch operator {
		case "+":
			return x + y
		case "-":
			return x - y
		case "*":
			return x * y
		case "/":
			return float64(x) / float64(y)
		case "//":
			return x / y
		case "%":
			return x % y
		}
	}
	return applyToWide(wide(a), operator, wide(b))
}

func applyToWide(x *big.Int, operator string, y *big.Int) Value {
	z := new(big.Int)
	realX, _ := x.Float64()
	realY, _ := y.Float64()
	switch operator {
	case "+":
		z.Add(x, y)
	case "-":
		z.Sub(x, y)
	case "*":
		z.Mul(x, y)
	case "/":
		quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
		return math.Copysign(quotient, realX/realY)
	case "//":
		z = floorDivide(x, y)
	case "%":
		z.Sub(x, z.Mul(floorDivide(x, y), y))
	case "**":
		if y.Sign() < 0 {
			return power(realX, realY)
		}
		checkBits(float64(x.BitLen()-1) * realY)
		z.Exp(x, y, nil)
	case "&":
		z.And(x, y)
	case "|":
		z.Or(x, y)
	case "^":
		z.Xor(x, y)
	case "<<":
		z.Lsh(x, shiftCount(realY))
	case ">>":
		z.Rsh(x, shiftCount(realY))
	}
	return normal(z)
}

func floorDivide(x, y *big.Int) *big.Int {
	quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Sign()*y.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
	}
	return quotient
}

func shiftCount(count float64) uint {
	if count < 0 {
		abort.Fail("a shift cannot be negative")
	}
	return uint(min(count, maxBits+1))
}

// applyToReals returns nil for an operator that floats lack.
func applyToReals(x float64, operator string, y float64) Value {
	checkDivisor(operator, y == 0)
	switch operator {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "//":
		return math.Round((x - modulo(x, y)) / y)
	case "%":
		return modulo(x, y)
	case "**":
		return power(x, y)
	}
	return nil
}

// modulo has the sign of its divisor.
func modulo(x, y float64) float64 {
	rest := math.Mod(x, y)
	if rest != 0 && (rest < 0) != (y < 0) {
		return rest + y
	}
	return math.Copysign(rest, y)
}

func power(x, y float64) float64 {
	checkDivisor("/", x == 0 && y < 0)
	return finite("a power", math.Pow(x, y))
}

// finite refuses a result for which Python raises an error, or turns to complex numbers.
func finite(what string, x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		abort.Fail("%s is out of range", what)
	}
	return x
}

// signed works out an operator that has one operand.
func signed(operator string, v Value) Value {
	v = counted(v)
	x, isReal := v.(float64)
	switch {
	case !isInt(v) && (!isReal || operator == "~"):
		abort.Fail("%s of %s is not supported", operator, kindOf(v))
	case operator == "+":
		return v
	case isReal:
		return -x
	case operator == "~":
		return normal(new(big.Int).Not(wide(v)))
	}
	return normal(new(big.Int).Neg(wide(v)))
}

// truncated is Python's int() of a number.
func truncated(v Value) Value {
	if v := counted(v); isInt(v) {
		return v
	}
	x := finite("a whole number", needReal(v))
	if n, ok := Whole(math.Trunc(x)); ok {
		return n
	}
	n, _ := big.NewFloat(x).Int(nil)
	return normal(n)
}

func needReal(v Value) float64 {
	x, ok := Real(v)
	if !ok {
		abort.Fail("%s is not a number", kindOf(v))
	}
	return x
}

// needInt returns an index, a count or a range's bound.
func needInt(v Value) int64 {
	n, ok := counted(v).(int64)
	if !ok {
		abort.Fail("%s is not an int of up to 64 bits", Text(v))
	}
	return n
}
