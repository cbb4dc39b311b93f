package report

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/results"
)

// using gives a case's two rows their joules, each known to 1%, and a narrower paired ratio.
func using(rows []results.Row, cuda, opencl float64) []results.Row {
	for i, joules := range []float64{cuda, opencl} {
		r := &rows[i]
		r.EnergyJ, r.EnergyLowJ, r.EnergyHighJ = results.Of(joules), results.Of(0.99*joules), results.Of(1.01*joules)
		r.PowerW, r.IdleW = results.Of(500), results.Of(75)
	}
	ratio := opencl / cuda
	r := &rows[1]
	r.EnergyRatio, r.EnergyRatioLow, r.EnergyRatioHigh = results.Of(ratio), results.Of(ratio-0.005), results.Of(ratio+0.005)
	return rows
}

func TestEnergyIsShownWithAVerdictThatNamesTheAPI(t *testing.T) {
	rows := slices.Concat(
		using(twin("a", "64", 10, 10), 0.5, 0.5), using(twin("a", "128", 20, 20), 0.2, 0.25),
		using(twin("b", "64", 10, 10), 2, 3), using(twin("b", "128", 10, 10), 3, 1.96))
	for _, text := range []string{reported(t, WriteSummary, rows), reported(t, WriteSuite, rows)} {
		contains(t, text, "a v 100 200.0 mJ ±1.0% 500 W 128 250.0 mJ ±1.0% 500 W 128 1.250 ±0.005 CUDA uses less",
			"64 1.960 J ±1.0% 500 W 128 0.980 ±0.043 unclear", "idle power: 75.0 W on card", "the whole card")
	}
	page := markdownOf(t, rows)
	contains(t, page, "Energy of one launch", "CUDA uses less", "Idle power: 75.0 W")
	opening, energy, _ := strings.Cut(page, "Energy of one launch")
	contains(t, opening, "CUDA uses less energy than OpenCL at a v 100 (1.25×).",
		"It is unclear whether CUDA or OpenCL uses less energy in 1 of 2 comparisons.")
	if heading, _, _ := strings.Cut(energy, "\n"); heading != "" {
		t.Errorf("the heading goes on with %q, and the cache's state is not that of the timing", heading)
	}
}

func TestEnergyIsMentionedOnlyWhereItWasAskedFor(t *testing.T) {
	rows := twin("a", "64", 10, 10)
	if text := reported(t, WriteSummary, rows) + markdownOf(t, rows); strings.Contains(text, "nergy") {
		t.Error(text)
	}
	rows[1].Message = "noisy; no energy: this device has no energy sensor"
	const want = "no energy for 1 row on opencl:1: this device has no energy sensor"
	contains(t, reported(t, WriteSummary, rows), want)
	contains(t, markdownOf(t, rows), "this device has no energy sensor")
}

func TestAComparisonShowsChangesOfEnergy(t *testing.T) {
	c := results.Compare(using(twin("a", "64", 10, 10), 1, 1), using(twin("a", "64", 10, 10), 1.2, 1.06))
	text := written(t, func(w io.Writer) error { return WriteComparison(w, c, 0.05) })
	contains(t, text, "cuda:0 1.000 J 1.200 J +20.0% +14.9% to +25.4% more",
		"energy of 2 rows: 1 more and 0 less by over 5%; idle power was 75.0 W and is 75.0 W")
}
