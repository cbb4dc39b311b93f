package report

import (
	"bufio"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/results"
)

// WriteBenchmarks writes each round of each timed row in Go's benchmark format.
// "benchstat -col /backend" compares the APIs.
func WriteBenchmarks(w io.Writer, rows []results.Row) error {
	buffered := bufio.NewWriter(w)
	out := benchfmt.NewWriter(buffered)
	timed := filter(pointers(rows), (*results.Row).Timed)
	configOf := func(r *results.Row) [3]string { return [3]string{r.DeviceName, r.Math, r.Cache} }
	for _, same := range groupBy(timed, configOf) {
		for _, r := range same {
			if err := writeRounds(out, r); err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

func writeRounds(out *benchfmt.Writer, r *results.Row) error {
	rounds := r.RoundMediansUS
	if len(rounds) == 0 {
		rounds = []float64{r.MedianUS.Value}
	}
	config := func(key, value string) benchfmt.Config {
		return benchfmt.Config{Key: key, Value: []byte(table.Plain(value)), File: true}
	}
	result := &benchfmt.Result{
		Config: []benchfmt.Config{config("card", r.DeviceName), config("math", r.Math), config("cache", r.Cache)},
		Name:   benchfmt.Name(benchmarkName(r)),
		Iters:  max(1, int(math.RoundToEven(r.Samples.Value/float64(len(rounds))))),
	}
	for _, us := range rounds {
		ns, _ := strconv.ParseFloat(spellNumber(1e3*us), 64) // the writer would print the product's rounding error
		result.Values = []benchfmt.Value{{Value: ns, Unit: "ns/op"}}
		if err := out.Write(result); err != nil {
			return err
		}
	}
	return nil
}

var (
	notInBenchmarkNames = regexp.MustCompile(`[\s\pZ\pC/=]`)
	paramsInNames       = strings.NewReplacer(" ", ",", "=", ":")
)

// benchmarkName spells a row's case and API as the keys of a benchmark's name.
func benchmarkName(r *results.Row) string {
	clean := func(text string) string { return notInBenchmarkNames.ReplaceAllString(text, "_") }
	name := "Kernel/workload=" + clean(r.Workload)
	add := func(key, value string) {
		if value != "" {
			name += "/" + key + "=" + clean(value)
		}
	}
	add("variant", r.Variant)
	add("size", r.Size)
	add("params", paramsInNames.Replace(r.Params))
	add("local", r.Local)
	add("backend", r.Backend)
	return name
}
