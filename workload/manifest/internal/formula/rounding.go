package formula

import "math"

// Rounding says how a kernel may round. With it, an expression also bounds how far from its
// value a kernel can be that works it out in the same way, so that cancelling results are judged fairly.
type Rounding struct {
	Single   bool    // the kernel's numbers are float32
	Narrow   float64 // if not 0, it may also work in 16 bits, and this is the largest relative error of a rounding
	Relative float64 // the share of the size of its terms by which any sum may be off
	Parts    float64 // the results among which the kernel shares a sum's terms
}

// unit returns the largest relative error of one rounding.
func (r *Rounding) unit() float64 {
	if r.Single {
		return 0x1p-24
	}
	return 0x1p-53
}

// stepError returns the relative error of a step that is allowed so many roundings.
// Of narrow ones it is allowed a single one, for they are too coarse to be generous with.
func (r *Rounding) stepError(roundings float64) float64 { return max(roundings*r.unit(), r.Narrow) }

// How many roundings' worth of error each step is allowed.
const (
	operatorRoundings = 2
	functionRoundings = 8
)

// A boundFunc returns a value, and how far a kernel's own may be from it.
type boundFunc func(*State) (x, bound float64)

// NotingBound returns the same value, which also leaves its bound in the state. That is 0 without a [Scope.Rounding].
func NotingBound(v Value) Value {
	bounded := v.withBound()
	return Value{Real: func(s *State) float64 {
		s.Value, s.Bound = bounded(s)
		return s.Value
	}}
}

func (v Value) withBound() boundFunc {
	if v.bounded != nil {
		return v.bounded
	}
	exact := v.Number()
	return func(s *State) (float64, float64) { return exact(s), 0 }
}

// constant gives a number the error of being stored.
func (r *Rounding) constant(x float64) Value {
	v := Real(x)
	if r != nil && r.Single && !r.holds(x) {
		bound := r.stepError(1) * math.Abs(x)
		v.bounded = func(*State) (float64, float64) { return x, bound }
	}
	return v
}

// holds reports whether a kernel of single or narrow numbers has all the digits of x.
func (r *Rounding) holds(x float64) bool {
	if r.Narrow == 0 {
		return float64(float32(x)) == x
	}
	fraction, _ := math.Frexp(x)
	return math.Mod(fraction, r.Narrow) == 0
}

// operator adds a bound to v, the result of a binary operator.
func (r *Rounding) operator(operator string, v, a, b Value) Value {
	if r == nil || v.Int != nil {
		return v
	}
	x, y := a.withBound(), b.withBound()
	unit := r.stepError(operatorRoundings)
	switch operator {
	case "+", "-":
		sign := 1.0
		if operator == "-" {
			sign = -1
		}
		v.bounded = func(s *State) (float64, float64) {
			p, dp := x(s)
			q, dq := y(s)
			sum := p + sign*q
			return sum, dp + dq + unit*math.Abs(sum)
		}
	case "*":
		v.bounded = func(s *State) (float64, float64) {
			p, dp := x(s)
			q, dq := y(s)
			return p * q, dp*math.Abs(q) + dq*math.Abs(p) + dp*dq + unit*math.Abs(p*q)
		}
	case "/":
		v.bounded = func(s *State) (float64, float64) {
			p, dp := x(s)
			q, dq := y(s)
			quotient := math.Abs(p / q)
			return p / q, (dp+dq*quotient)/math.Abs(q) + unit*quotient
		}
	case "^", "**":
		v.bounded = r.through(math.Pow, x, y)
	}
	return v
}

// function adds a bound to v, the result of a call.
func (r *Rounding) function(f function, v Value, args []Value) Value {
	if r == nil || v.Int != nil {
		return v
	}
	switch {
	case f.expand != nil:
		return f.expand(r, args)
	case f.smooth != nil:
		second := Real(0)
		if len(args) > 1 {
			second = args[1]
		}
		v.bounded = r.through(f.smooth, args[0].withBound(), second.withBound())
	}
	return v
}

// through bounds a function of two numbers by how far their errors move it, and by its own rounding.
func (r *Rounding) through(f func(a, b float64) float64, x, y boundFunc) boundFunc {
	unit := r.stepError(functionRoundings)
	return func(s *State) (float64, float64) {
		p, dp := x(s)
		q, dq := y(s)
		value := f(p, q)
		bound := unit * math.Abs(value)
		if dp > 0 {
			bound += finite(math.Abs(f(p+dp, q) - value))
		}
		if dq > 0 {
			bound += finite(math.Abs(f(p, q+dq) - value))
		}
		return value, bound
	}
}

// finite returns x, or 0 where it says nothing.
func finite(x float64) float64 {
	if x <= math.MaxFloat64 {
		return x
	}
	return 0
}

// selecting bounds a function that returns one of its two arguments, as min does. It does not round.
func selecting(f func(a, b float64) float64) func(*Rounding, []Value) Value {
	return func(_ *Rounding, args []Value) Value {
		result := args[0]
		for _, next := range args[1:] {
			x, y := result.withBound(), next.withBound()
			result = real2(f).compile([]Value{result, next})
			result.bounded = func(s *State) (float64, float64) {
				p, dp := x(s)
				q, dq := y(s)
				value := f(p, q)
				return value, max(f(p+dp, q+dq)-value, value-f(p-dp, q-dq))
			}
		}
		return result
	}
}

// keepingBound returns f of v, for an f that changes no error's size.
func keepingBound(f func(float64) float64, v Value) Value {
	x := v.Number()
	result := Value{Real: func(s *State) float64 { return f(x(s)) }}
	if v.bounded != nil {
		result.bounded = func(s *State) (float64, float64) {
			value, bound := v.bounded(s)
			return f(value), bound
		}
	}
	return result
}
