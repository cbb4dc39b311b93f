package mutants

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// effect is what a mutation does. It is told from the saved outputs, whatever twinbench makes of them.
type effect string

const (
	doesNotBuild   effect = "does not build"
	changesNothing effect = "changes no output"
	changesDigits  effect = "changes only the rounding"
	changesValues  effect = "changes values"
	crashes        effect = "crashes or hangs"
)

// roundings is how far each number may move, in roundings of its own size, for a change to count as one of rounding.
const roundings = 16

// lab runs mutants in a worker, on PoCL's device of one thread, whose results repeat bit for bit.
type lab struct {
	tb      testing.TB
	session *bench.Session
	device  backend.Info
}

func newLab(tb testing.TB) *lab {
	session := &bench.Session{Worker: &bench.Worker{Env: []string{"POCL_DEVICES=basic", "OCL_ICD_VENDORS=pocl.icd"}}}
	tb.Cleanup(session.Close)
	groups, err := session.Select(tb.Context(), bench.Choice{APIs: []backend.API{backend.OpenCL}})
	if err != nil {
		testenv.Missing(tb, "PoCL")
	}
	return &lab{tb: tb, session: session, device: groups[0][0]}
}

// must takes a call's results, and gives its value to a test that it ends if there was an error.
func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

// run is how a mutant ran.
type run struct {
	row     results.Row
	job     *workload.Job
	outputs map[string][]byte
}

func (l *lab) run(index, number int) run {
	s := subjects[index]
	sweep := bench.Sweep{
		Workload: must(findMutant(fmt.Sprintf(mutantOrigin, index, number)))(l.tb),
		Variants: []string{s.variant},
		Sizes:    must(workload.ParseSizes(s.size))(l.tb),
		Locals:   must(workload.ParseSizes(s.local))(l.tb),
		Params:   map[string][]string{},
		Seed:     1,
	}
	for _, p := range workload.ParseParams(s.params) {
		sweep.Params[p.Name] = []string{p.Value}
	}
	trial := must(bench.Plan([]backend.Info{l.device}, sweep))(l.tb)[0][0]
	settings := bench.Settings{Untimed: true, Timeout: 2 * time.Second, Save: l.tb.TempDir()}
	r := run{
		row:     must(l.session.Measure(l.tb.Context(), settings, trial))(l.tb)[0].Row,
		job:     must(trial.Workload.Describe(trial.Case, l.device))(l.tb),
		outputs: map[string][]byte{},
	}
	if r.row.Status != results.OK && r.row.Status != results.Wrong {
		return r
	}
	for _, b := range r.job.Buffers {
		if b.Output() && b.TotalOf == "" {
			file := must(npy.Open(filepath.Join(settings.Save, bench.SavedFile(r.row, b.Name)), b.Type))(l.tb)
			r.outputs[b.Name] = must(file.Read())(l.tb)
		}
	}
	return r
}

// effectOn tells a mutant's effect from the unmutated kernel's run. It also says what changed, or how it crashed.
func (r run) effectOn(original run) (effect, string) {
	switch r.row.Status {
	case results.BuildError, results.Skipped:
		return doesNotBuild, ""
	case results.Fault, results.Timeout:
		return crashes, r.row.Message
	}
	mild := changesNothing
	var changes []string
	for _, b := range original.job.Buffers {
		was, is := original.outputs[b.Name], r.outputs[b.Name]
		if bytes.Equal(was, is) {
			continue
		}
		mild = changesDigits
		if count, largest := moved(b.Type, was, is); count > 0 {
			changes = append(changes, fmt.Sprintf("%d in %s by up to %.2g", count, b.Name, largest))
		}
	}
	if changes == nil {
		return mild, ""
	}
	return changesValues, strings.Join(changes, ", ")
}

// moved counts the numbers that differ by more than their rounding, and returns the largest such difference.
func moved(t workload.Type, was, is []byte) (count int, largest float64) {
	for len(was) > 0 {
		for _, lane := range t.Lanes {
			size := lane.Kind.Bytes()
			a, b := lane.Kind.Value(was), lane.Kind.Value(is)
			if !bytes.Equal(was[:size], is[:size]) && !withinRounding(lane.Kind, a, b) {
				count++
				largest = max(largest, math.Abs(a-b))
			}
			was, is = was[size:], is[size:]
		}
	}
	return count, largest
}

var roundoff = map[workload.Kind]float64{workload.Float: 0x1p-24, workload.Double: 0x1p-53}

func withinRounding(kind workload.Kind, a, b float64) bool {
	return math.Abs(a-b) <= roundings*roundoff[kind]*math.Abs(a)
}
