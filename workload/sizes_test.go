package workload

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/twinbench/twinbench/backend"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestParseSizes(t *testing.T) {
	for list, want := range map[string]string{
		"1000,64K,16M,2^20,1G": "[1000 65536 16777216 1048576 1073741824]",
		"1e6, 1.5k,1_000":      "[1000000 1536 1000]",
		"100x50x40,7X3":        "[100x50x40 7x3]",
		"32..1024":             "[32 64 128 256 512 1024]",
		"3..20":                "[3 6 12]",
		"32..100:32":           "[32 64 96]",
		"8..16x1..2":           "[8x1 8x2 16x1 16x2]",
		"64,2^6":               "[64]",
		"0":                    "at least 1",
		"2^70":                 "too large",
		"99999999999999999999": "too large",
		"-4":                   "not a positive whole number",
		"1.000":                "not a whole number",
		"4x":                   "a number is missing",
		"8..4":                 "runs backwards",
		"1..9:0":               "at least 1",
		"1..1G:1":              "over the limit",
	} {
		sizes, err := ParseSizes(list)
		if got := fmt.Sprint(sizes, err); !strings.Contains(got, want) || (err == nil) != (want[0] == '[') {
			t.Errorf("%s: got %s, want %s", list, got, want)
		}
	}
}

func TestSizesReadBackAsTheyAreSpelt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := backend.Dims(rapid.SliceOfN(rapid.Int64Range(1, 1<<62), 1, 4).Draw(t, "size"))
		if got, err := ParseSizes(size.String()); err != nil || len(got) != 1 || !slices.Equal(got[0], size) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestRangesMatchALoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.Int64Range(1, 500).Draw(t, "from")
		to := rapid.Int64Range(from, 5000).Draw(t, "to")
		step := rapid.Int64Range(0, 50).Draw(t, "step")
		text := fmt.Sprintf("%d..%d:%d", from, to, step)
		next := func(n int64) int64 { return n + step }
		if step == 0 {
			text = strings.TrimSuffix(text, ":0")
			next = func(n int64) int64 { return 2 * n }
		}
		var want []backend.Dims
		for n := from; n <= to; n = next(n) {
			want = append(want, backend.Dims{n})
		}
		if got, err := ParseSizes(text); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%s: got %v, %v", text, got, err)
		}
	})
}

func FuzzParseSizes(f *testing.F) {
	for _, seed := range []string{"1..2^20:64K", "16x16,1e3", "2^62x1.5M", "1..4x2..9:3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		sizes, err := ParseSizes(list)
		if (err == nil) == (len(sizes) == 0) || len(sizes) > MaxCases {
			t.Fatalf("%d sizes with the error %v", len(sizes), err)
		}
		for _, size := range sizes {
			if slices.Min(size) < 1 || slices.Max(size) > maxValue {
				t.Fatalf("size %v", size)
			}
		}
	})
}
