package backend

import (
	"errors"
	"flag"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestLaunchCoversTheWorkWithLessThanAGroupToSpare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims := rapid.IntRange(1, 3).Draw(t, "dims")
		g := Geometry{
			Global: rapid.SliceOfN(rapid.Int64Range(1, 1<<62), dims, dims).Draw(t, "global"),
			Local:  rapid.SliceOfN(rapid.Int64Range(1, 1024), 1, dims).Draw(t, "local"),
		}
		for axis, launched := range g.Launched() {
			local := g.Local.At(axis)
			spare := launched - g.Global[axis]
			if spare < 0 || spare >= local || launched != g.Groups()[axis]*local {
				t.Fatalf("axis %d launches %d in %d groups", axis, launched, g.Groups()[axis])
			}
		}
	})
}

func TestCheckGivesTheArithmetic(t *testing.T) {
	card := Info{MaxLocalSize: 1024, MaxLocalDims: [3]int64{1024, 1024, 64}, MaxGroups: [3]int64{0, 65535, 65535}}
	for want, g := range map[string]Geometry{
		"":                                  {Global: Dims{1 << 33, 65535}, Local: Dims{1024}},
		"64x32 is 2048 work-items":          {Global: Dims{100, 100}, Local: Dims{64, 32}},
		"128 on axis z":                     {Global: Dims{1, 1, 200}, Local: Dims{1, 1, 128}},
		"ceil(131071 / 2) = 65536 groups":   {Global: Dims{1, 131071}, Local: Dims{1, 2}},
		"has 2 dimensions, the launch 1":    {Global: Dims{100}, Local: Dims{4, 4}},
		"must be at least 1":                {Global: Dims{0}, Local: Dims{4}},
		"work-items do not fit in 64 bits":  {Global: Dims{1 << 62, 4}, Local: Dims{1}},
		"a launch has 1 to 3 dimensions, n": {Global: Dims{1, 1, 1, 1}, Local: nil},
	} {
		err := g.Check(card)
		if want == "" && err == nil {
			continue
		}
		if want == "" || !errors.Is(err, ErrCannotLaunch) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", g, err, want)
		}
	}
	if got := (Dims{1 << 40, 1 << 40}).Product(); got != math.MaxInt64 {
		t.Errorf("a product past 64 bits is %d", got)
	}
}

func TestSameCard(t *testing.T) {
	cuda := Info{API: CUDA, UUID: "a", PCI: "0000:3b:00"}
	for other, want := range map[Info]bool{
		{API: OpenCL, Index: 1, UUID: "a"}:          true,
		{API: OpenCL, PCI: "0000:3b:00"}:            true,
		{API: OpenCL, UUID: "b", PCI: "0000:3b:00"}: false,
		{API: OpenCL}: false,
	} {
		if cuda.SameCard(other) != want {
			t.Errorf("SameCard(%+v) is not %v", other, want)
		}
	}
}
