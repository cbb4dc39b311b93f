package formula

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

func compileWith(t *testing.T, text string, a, b *float32) Value {
	f, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	lookup := func(path []string, _ Index) (Value, error) {
		switch path[0] {
		case "a":
			return Value{Real: func(*State) float64 { return float64(*a) }}, nil
		case "b":
			return Value{Real: func(*State) float64 { return float64(*b) }}, nil
		case "i":
			return Whole(func(s *State) int64 { return s.I }), nil
		}
		return Value{}, errors.New("unknown")
	}
	return f.Compile(Scope{Lookup: lookup, Sums: true, Rounding: &Rounding{Single: true, Relative: 1e-5, Parts: 1}})
}

// Each bound covers the same formula in float32, and is not over a thousand times the largest error seen.
func TestBoundsCoverAKernelsRounding(t *testing.T) {
	for text, kernel := range map[string]func(a, b float32) float32{
		"a*a - b*b":                   func(a, b float32) float32 { return float32(a*a) - float32(b*b) },
		"fma(a, 0.1, -b/10)":          func(a, b float32) float32 { return float32(a*0.1) - b/10 },
		"sin(1000*a) - b":             func(a, b float32) float32 { return float32(math.Sin(float64(1000*a))) - b },
		"max(abs(a*b - 1), 0)^2":      func(a, b float32) float32 { d := float32(a*b) - 1; return d * d },
		"a > b ? clamp(a/b-1,0,1): 0": func(a, b float32) float32 { return max(a/b-1, 0) },
		"sum(k, 0, 9000, a) - 9000*a": func(a, _ float32) float32 {
			var s float32
			for range 9000 {
				s += a
			}
			return s - 9000*a
		},
	} {
		var a, b float32
		random, state := rand.New(rand.NewPCG(1, 2)), new(State)
		value := NotingBound(compileWith(t, text, &a, &b))
		var errorSeen, boundSeen float64
		for range 200 {
			a, b = 1+random.Float32()/1000, 1+random.Float32()/1000
			off := math.Abs(value.Real(state) - float64(kernel(a, b)))
			if off > state.Bound {
				t.Fatalf("%s at %v, %v is off by %g, over its bound of %g", text, a, b, off, state.Bound)
			}
			errorSeen, boundSeen = max(errorSeen, off), max(boundSeen, state.Bound)
		}
		if boundSeen > 1000*errorSeen {
			t.Errorf("%s has bounds up to %g for errors up to %g", text, boundSeen, errorSeen)
		}
	}
}

func TestTermsAreCountedWithoutAddingThem(t *testing.T) {
	const n = 1e6
	for text, want := range map[string]float64{
		"i == 0 ? sum(k, 0, 1e6, a) : a":         n,
		"sum(k, 0, i + 1, a)":                    n * n / 2,
		"i % 1024 == 0 ? 0 : sum(k, 0, 1000, a)": n * 1000,
		"sum(j, 0, 1e6, 2*sum(k, 0, j, a))":      n * n * n / 2,
		"sum(k, 0, 10, a) + sum(k, 5, 0, a)":     n * 10,
	} {
		if got := CountTerms(compileWith(t, text, new(float32), nil), n); math.Abs(got/want-1) > 0.01 {
			t.Errorf("%s has %g terms, want %g", text, got, want)
		}
	}
}
