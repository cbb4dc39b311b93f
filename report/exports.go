package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/results"
)

// WriteWide writes a CSV with one line for each case and card, and the two APIs side by side.
func WriteWide(w io.Writer, rows []results.Row) error {
	header := []string{"workload", "variant", "size", "params", "local", "device_name", "math", "cache", "seed"}
	for _, api := range []string{"cuda", "opencl"} {
		for _, name := range []string{"device", "status", "median_us", "ci_low_us", "ci_high_us", "gb_per_s", "gflop_per_s", "message"} {
			header = append(header, api+"_"+name)
		}
	}
	out := csv.NewWriter(w)
	_ = out.Write(append(header, "ratio", "ratio_low", "ratio_high", "verdict", "parity")) // Error reports it below
	number := func(f results.Figure) string {
		if !f.Valid {
			return ""
		}
		return strconv.FormatFloat(f.Value, 'g', 7, 64)
	}
	text := results.Neutralise
	// Rows that were measured together are neighbours, even where each API has parameters of its own.
	pairs := map[*results.Row]*results.Row{}
	all := pointers(rows)
	for i, r := range all {
		if pairs[r] = r; i > 0 && r.Backend == "opencl" && r.Baseline == all[i-1].Device && all[i-1].Backend == "cuda" && r.Time.Equal(all[i-1].Time) &&
			r.Card() == all[i-1].Card() && [4]string{r.Workload, r.Variant, r.Size, r.Local} == [4]string{all[i-1].Workload, all[i-1].Variant, all[i-1].Size, all[i-1].Local} {
			pairs[r] = all[i-1]
		}
	}
	for _, same := range groupBy(all, func(r *results.Row) results.Identity {
		id := pairs[r].Identity()
		id.Backend = ""
		return id
	}) {
		byAPI := map[bool][]*results.Row{}
		for _, r := range same {
			byAPI[r.Backend == "cuda"] = append(byAPI[r.Backend == "cuda"], r)
		}
		for i := range max(len(byAPI[true]), len(byAPI[false])) {
			both := [2]*results.Row{{}, {}}
			for k, list := range [][]*results.Row{byAPI[true], byAPI[false]} {
				if i < len(list) {
					both[k] = list[i]
				}
			}
			r, params := same[0], cmp.Or(both[0].Params, both[1].Params)
			if both[1].Params != "" && both[1].Params != params {
				params += " / " + both[1].Params
			}
			cells := []string{text(r.Workload), text(r.Variant), text(r.Size), text(params), text(r.Local), text(r.DeviceName), text(r.Math), text(r.Cache), text(r.Seed)}
			for _, r := range both {
				cells = append(cells, text(r.Device), string(r.Status), number(r.MedianUS), number(r.CILowUS), number(r.CIHighUS), number(r.GBPerS), number(r.GFLOPPerS), text(r.Message))
			}
			r = both[1]
			_ = out.Write(append(cells, number(r.Ratio), number(r.RatioLow), number(r.RatioHigh), text(string(r.Verdict)), text(string(r.Parity))))
		}
	}
	out.Flush()
	return out.Error()
}

var notInBenchmarkNames = regexp.MustCompile(`[\s\pZ\pC/=]`)

// WriteBenchmarks writes each round of each timed row in Go's benchmark format. `benchstat -col /backend` compares the APIs.
func WriteBenchmarks(w io.Writer, rows []results.Row) error {
	out := bufio.NewWriter(w)
	for _, same := range groupBy(pointers(rows), func(r *results.Row) [3]string { return [3]string{r.DeviceName, r.Math, r.Cache} }) {
		fmt.Fprintf(out, "card: %s\nmath: %s\ncache: %s\n", table.Plain(same[0].DeviceName), table.Plain(same[0].Math), table.Plain(same[0].Cache))
		for _, r := range same {
			if !r.Timed() {
				continue
			}
			clean := func(text string) string { return notInBenchmarkNames.ReplaceAllString(text, "_") }
			name := "BenchmarkKernel/workload=" + clean(r.Workload)
			for _, part := range [][2]string{{"variant", r.Variant}, {"size", r.Size}, {"params", strings.NewReplacer(" ", ",", "=", ":").Replace(r.Params)}, {"local", r.Local}, {"backend", r.Backend}} {
				if part[1] != "" {
					name += "/" + part[0] + "=" + clean(part[1])
				}
			}
			rounds := r.RoundMediansUS
			if rounds == nil {
				rounds = []float64{r.MedianUS.Value}
			}
			for _, us := range rounds {
				fmt.Fprintf(out, "%s %.0f %.7g ns/op\n", name, max(r.Samples.Value/float64(len(rounds)), 1), 1e3*us)
			}
		}
	}
	return out.Flush()
}
