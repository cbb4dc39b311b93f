package arith

import (
	"math"
	"math/big"
)

// operation is one that IEEE 754 defines, on up to three numbers.
type operation struct {
	sources int
	nearest func(a, b, c float64) float64

	// residual returns x, y and z such that x*y + z has the sign of the exact result less r.
	// For a sum of products it is nil.
	residual func(a, b, r float64) (x, y, z float64)

	// terms returns the operation as x*y + z.
	terms func(a, b, c float64) (x, y, z float64)
}

var fusedMultiplyAdd = operation{
	sources: 3,
	nearest: math.FMA,
	terms:   func(a, b, c float64) (x, y, z float64) { return a, b, c },
}

var operations = map[string]operation{
	"fma": fusedMultiplyAdd,
	"mad": fusedMultiplyAdd,
	"add": {
		sources: 2,
		nearest: func(a, b, _ float64) float64 { return a + b },
		terms:   func(a, b, _ float64) (x, y, z float64) { return a, 1, b },
	},
	"sub": {
		sources: 2,
		nearest: func(a, b, _ float64) float64 { return a - b },
		terms:   func(a, b, _ float64) (x, y, z float64) { return a, 1, -b },
	},
	"mul": {
		sources: 2,
		nearest: func(a, b, _ float64) float64 { return a * b },
		terms:   func(a, b, _ float64) (x, y, z float64) { return a, b, math.Copysign(0, a*b) },
	},
	"div": {
		sources:  2,
		nearest:  func(a, b, _ float64) float64 { return a / b },
		residual: residualOfQuotient,
	},
	"rcp": {
		sources:  1,
		nearest:  func(a, _, _ float64) float64 { return 1 / a },
		residual: func(a, _, r float64) (x, y, z float64) { return residualOfQuotient(1, a, r) },
	},
	"sqrt": {
		sources:  1,
		nearest:  func(a, _, _ float64) float64 { return math.Sqrt(a) },
		residual: func(a, _, r float64) (x, y, z float64) { return -r, r, a },
	},
}

func residualOfQuotient(a, b, r float64) (x, y, z float64) {
	if b < 0 {
		return r, b, -a
	}
	return -r, b, a
}

// in returns the operation's result in a format whose numbers a, b and c are.
func (o *operation) in(f format, a, b, c float64, mode rounding) uint64 {
	r := o.nearest(a, b, c)
	if math.IsNaN(r) || f == double && mode == nearest {
		return f.round(r, mode)
	}
	if o.terms == nil {
		x, y, z := o.residual(a, b, r)
		return f.roundOnce(inexact{r, restOfResidual(f, x, y, z, r)}, mode)
	}
	x, y, z := o.terms(a, b, c)
	rest := restOfSum(f, x, y, z, r)
	if r == 0 && rest == 0 && mode == down { // an exact zero is negative unless both terms are positive
		r = -math.FMA(-x, y, -z)
	}
	return f.roundOnce(inexact{r, rest}, mode)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func restOfResidual(f format, x, y, z, r float64) float64 {
	switch {
	case y == 0 || !finite(y) || !finite(z):
		return 0
	case !finite(r):
		return -r
	case f == double:
		return signOfExcess(x, y, z, 0)
	}
	return math.FMA(x, y, z)
}

// restOfSum returns a number with the sign of x*y + z - r.
func restOfSum(f format, x, y, z, r float64) float64 {
	switch {
	case !finite(x) || !finite(y) || !finite(z):
		return 0
	case !finite(r):
		return -r
	case f == double:
		return signOfExcess(x, y, z, r)
	}
	product := float64(x * y) // exact, for the narrower formats
	share := r - product
	return (product - (r - share)) + (z - share)
}

// signOfExcess returns the sign of x*y + z - r, worked out exactly.
func signOfExcess(x, y, z, r float64) float64 {
	const enoughBits = 4400 // from the least bit of a product to the greatest
	sum := new(big.Float).SetPrec(enoughBits).Mul(big.NewFloat(x), big.NewFloat(y))
	sum.Add(sum, big.NewFloat(z))
	return float64(sum.Cmp(big.NewFloat(r)))
}
