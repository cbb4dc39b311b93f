package workload

import (
	"math"
	"testing"

	"github.com/twinbench/twinbench/backend"
)

func valueOf(kind Kind, bits uint16) float64 { return kind.Value(backend.Bytes([]uint16{bits})) }

func bitsOf(kind Kind, x float64) uint16 {
	bits := make([]uint16, 1)
	kind.PutReal(backend.Bytes(bits), x)
	return bits[0]
}

func TestNarrowNumbers(t *testing.T) {
	for _, c := range []struct {
		kind  Kind
		bits  uint16
		value float64
		text  string
	}{
		{Half, 0x3c00, 1, "1"},
		{Half, 0xc100, -2.5, "-2.5"},
		{Half, 0x2e66, 0.0999755859375, "0.1"},
		{Half, 0x3555, 0.333251953125, "0.3333"},
		{Half, 0x7bff, 65504, "65504"},
		{Half, 0x0400, 0x1p-14, "6.104e-05"},
		{Half, 0x0001, 0x1p-24, "6e-08"},
		{Half, 0xfc00, math.Inf(-1), "-Inf"},
		{BFloat16, 0x4049, 3.140625, "3.14"},
		{BFloat16, 0x7f7f, 0x1.fep127, "3.39e+38"},
		{BFloat16, 0x0001, 0x1p-133, "9e-41"},
	} {
		value, text := valueOf(c.kind, c.bits), c.kind.Format(backend.Bytes([]uint16{c.bits}))
		if value != c.value || text != c.text {
			t.Errorf("the %s %#x is %v, spelt %s", c.kind, c.bits, value, text)
		}
	}
}

// Each number comes back as it was, and what lies between two goes to the nearer, or from the middle to the even one.
func TestNarrowNumbersAreRoundedOnce(t *testing.T) {
	for kind, infinity := range map[Kind]uint16{Half: 0x7c00, BFloat16: 0x7f80} {
		for low := range infinity {
			x, next := valueOf(kind, low), valueOf(kind, low+1)
			if low+1 == infinity {
				next = 2*x - valueOf(kind, low-1)
			}
			middle := (x + next) / 2
			for y, want := range map[float64]uint16{
				x: low, math.Nextafter(middle, 0): low, middle: low + low%2, math.Nextafter(middle, next): low + 1,
			} {
				if bitsOf(kind, y) != want || bitsOf(kind, -y) != want|0x8000 {
					t.Fatalf("%v becomes the %s %#x, not %#x", y, kind, bitsOf(kind, y), want)
				}
			}
		}
		if bitsOf(kind, 1e300) != infinity || bitsOf(kind, 1e-320) != 0 || bitsOf(kind, valueOf(kind, 0xffff)) != 0xffff {
			t.Errorf("%s mistakes a huge number, a tiny one or a NaN", kind)
		}
	}
}

func TestNamesOfNarrowAndComplexTypes(t *testing.T) {
	for name, want := range map[string]string{
		"__half": "half", "__half2": "half2", "half16": "half16", "float16": "float16",
		"__nv_bfloat16": "bfloat16", "__nv_bfloat162": "bfloat162", "bfloat16x4": "bfloat164", "bfloat1616": "bfloat1616",
		"cuFloatComplex": "cuComplex", "complex128": "cuDoubleComplex", "bfloat": "", "half5": "",
	} {
		if got, _ := ParseType(name, backend.CUDA); got.Name != want {
			t.Errorf("%s is %q", name, got.Name)
		}
	}
}
