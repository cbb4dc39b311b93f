package printf

import (
	"math"
	"testing"
)

type numbers []any

func (n *numbers) Number(size uint64) uint64 {
	first := (*n)[0]
	*n = (*n)[1:]
	if real, ok := first.(float64); ok {
		return math.Float64bits(real)
	}
	return uint64(first.(int)) & (1<<(8*size) - 1)
}

func (*numbers) Text(_ uint64, most int) string { return "words"[:min(5, most)] }

func TestFormatsAsCDoes(t *testing.T) {
	for _, test := range []struct {
		format string
		args   numbers
		want   string
	}{
		{"%d %u %hhd %lld %i", numbers{-1, -1, 255, math.MinInt64, 3}, "-1 4294967295 -1 -9223372036854775808 3"},
		{"%05d|%-4d|%+d|% d|%6.3d|%.0d", numbers{-42, 7, 7, 7, 7, 0}, "-0042|7   |+7| 7|   007|"},
		{"%x %#X %#o %#06x %zu", numbers{255, 255, 8, 10, 1 << 40}, "ff 0XFF 010 0x000a 1099511627776"},
		{"%f %.1e %G %08.2f %.0f", numbers{1.5, 12345.0, 1e-10, -3.14159, 2.5}, "1.500000 1.2e+04 1E-10 -0003.14 2"},
		{"%g %g %g %g %g", numbers{100000.0, 1e6, 0.1, 1234.5678, 0.0}, "100000 1e+06 0.1 1234.57 0"},
		{"%a %f %5F", numbers{3.0, math.Inf(-1), math.NaN()}, "0x1.8p+1 -inf   NAN"},
		{"%s|%7.2s|%s|%c|%p|%p", numbers{1, 1, 0, 65, 255, 0}, "words|     wo|(null)|A|0xff|(nil)"},
		{"%*d|%.*f|100%% %y", numbers{-3, 1, 1, 0.25}, "1  |0.2|100% %y"},
	} {
		if got, _ := Format(test.format, &test.args); got != test.want || len(test.args) > 0 {
			t.Errorf("%s: got %q, want %q, with %v left", test.format, got, test.want, test.args)
		}
	}
}
