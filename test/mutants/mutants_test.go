// Package mutants measures how many wrong kernels verification catches. It mutates the OpenCL kernels of the
// built-in workloads and the examples, and runs each mutant as `twinbench run` does, without timing.
//
// The test runs a handful. The whole measurement is
//
//	go test ./test/mutants -run '^$' -bench Mutants -timeout 1h
package mutants

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
)

var (
	each    = flag.Int("each", 16, "how many mutants of each kernel the benchmark draws")
	seed    = flag.Uint64("seed", 1, "which mutants the benchmark draws")
	only    = flag.String("only", "", "a `pattern` for the kernels that the benchmark mutates")
	verbose = flag.Bool("all", false, "list every mutant, and not only those that pass with a changed output")
)

func TestMain(m *testing.M) {
	bench.ServeWorker(findMutant)
	os.Exit(m.Run())
}

// mutant is a mutation that has run.
type mutant struct {
	name, kind string
	effect     effect
	change     string
	status     results.Status
	findings   []results.Finding
}

func (m mutant) caught() bool { return m.status.Failed() }

func (m mutant) survived() bool { return m.effect == changesValues && !m.caught() }

func (m mutant) String() string {
	outcome := strings.TrimSuffix(fmt.Sprintf("%s: %s", m.effect, m.change), ": ")
	return fmt.Sprintf("%s (%s) %s; %s %v", m.name, m.kind, outcome, m.status, m.findings)
}

// draw picks the numbers of so many mutations, from each kind in turn.
func draw(all []mutation, count int, random *rand.Rand) []int {
	type pick struct{ number, turn int }
	var picks []pick
	turns := map[string]int{}
	for _, number := range random.Perm(len(all)) {
		kind := all[number].kind
		picks = append(picks, pick{number: number, turn: turns[kind]})
		turns[kind]++
	}
	slices.SortStableFunc(picks, func(a, b pick) int { return a.turn - b.turn })
	var numbers []int
	for _, p := range picks[:min(count, len(picks))] {
		numbers = append(numbers, p.number)
	}
	return numbers
}

// mutate runs so many mutants of each subject that a pattern matches.
func (l *lab) mutate(pattern string, count int, seed uint64) []mutant {
	wanted := must(regexp.Compile(pattern))(l.tb)
	var mutants []mutant
	for index, s := range subjects {
		if !wanted.MatchString(s.String()) {
			continue
		}
		original := l.run(index, unmutated)
		if original.row.Status != results.OK {
			l.tb.Fatalf("%s is %s without a mutation: %s", s, original.row.Status, original.row.Message)
		}
		source := original.job.Steps[0].Source.Text
		all := s.mutations(source)
		for _, number := range draw(all, count, rand.New(rand.NewPCG(seed, uint64(index)))) {
			r := l.run(index, number)
			m := mutant{name: fmt.Sprintf("%s: %s", s, all[number].describe(source)), kind: all[number].kind}
			m.status, m.findings = r.row.Status, r.row.Findings
			m.effect, m.change = r.effectOn(original)
			if *verbose {
				fmt.Println(m)
			}
			mutants = append(mutants, m)
		}
	}
	return mutants
}

// score counts some mutants, and those of them that were caught.
type score struct{ all, caught int }

func scoreOf(mutants []mutant, effects ...effect) score {
	var s score
	for _, m := range mutants {
		if !slices.Contains(effects, m.effect) {
			continue
		}
		s.all++
		if m.caught() {
			s.caught++
		}
	}
	return s
}

func (s score) percent() float64 { return 100 * float64(s.caught) / float64(s.all) }

func TestAHandfulOfMutantsIsCaught(t *testing.T) {
	mutants := newLab(t).mutate(`^(triad tuned|divsqrt|saxpy)`, 3, 1)
	for _, m := range mutants {
		if m.survived() {
			t.Error(m)
		}
	}
	if changed := scoreOf(mutants, changesValues); changed.all < 5 {
		t.Errorf("only %d of these change values: %v", changed.all, mutants)
	}
}

// BenchmarkMutants fails unless 99% of the mutants that change a result are caught, and the others are explained.
func BenchmarkMutants(b *testing.B) {
	var mutants []mutant
	for b.Loop() {
		mutants = newLab(b).mutate(*only, *each, *seed)
	}
	printScores(mutants)
	for _, m := range mutants {
		switch {
		case m.survived() && explanations[m.name] == "":
			b.Errorf("an unexplained survivor: %s", m)
		case m.survived():
			fmt.Printf("survivor: %s\n    %s\n", m, explanations[m.name])
		case m.effect == changesDigits && !m.caught():
			fmt.Printf("passes: %s\n", m)
		}
	}
	changed := scoreOf(mutants, changesValues, crashes)
	b.ReportMetric(float64(changed.all), "mutants")
	b.ReportMetric(changed.percent(), "%caught")
	if changed.percent() < 99 {
		b.Errorf("only %d of %d were caught", changed.caught, changed.all)
	}
}

func printScores(mutants []mutant) {
	line := func(name string, s score) { fmt.Printf("%-28s %7d %7d\n", name, s.all, s.caught) }
	fmt.Printf("\n%-28s %7s %7s\n", "", "mutants", "failed")
	for _, e := range []effect{doesNotBuild, changesNothing, changesDigits, crashes, changesValues} {
		line(string(e), scoreOf(mutants, e))
	}
	byKind := map[string][]mutant{}
	for _, m := range mutants {
		byKind[m.kind] = append(byKind[m.kind], m)
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		line("  "+kind, scoreOf(byKind[kind], changesValues))
	}
}

// explanations says why each known survivor passes.
var explanations = map[string]string{
	"voronoi tuned: .y, side) * side{ + bin_of(points[i].x, side) => }], (int)i);": sameCells,
	"voronoi tuned: * side), side - {1 => 2}); }":                                  sameCells,
}

const sameCells = "It bins the points otherwise, and clips in another order. " +
	"The cells are the same polygons, listed from another vertex, so it is right."
