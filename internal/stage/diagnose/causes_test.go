package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

func TestOnlyCertainWarningsAreProofs(t *testing.T) {
	for line, want := range map[string]string{
		`k.cu(3): warning #1056-D: returning pointer to local variable`:                              "k.cu 3 true",
		`a (1)/k.cu(3): warning #836-D: returning reference to local variable`:                       "a (1)/k.cu 3 true",
		`warning: k.cl:1:55: address of stack memory associated with local variable 'f' returned`:    "k.cl 1 true",
		`warning: k.cl:8:10: array index -1 is before the beginning of the array`:                    "k.cl 8 true",
		`k.cl:7:10: warning: array index 4 is past the end of the array (which contains 4 elements)`: "k.cl 7 true",
		`warning: k.cl:12:12: division by zero is undefined`:                                         "k.cl 12 true",
		`k.cu(7): warning #39-D: division by zero`:                                                   "k.cu 7 false",
		`k.cu(9): warning #549-D: variable "u" is used before its value is set`:                      "k.cu 9 false",
		`k.cu(6): warning #177-D: variable "unused" was declared but never referenced`:               "",
		`  float *p; // warning: returning pointer to local variable`:                                "",
	} {
		got := ""
		for _, w := range Warnings(line) {
			got += fmt.Sprint(w.File, " ", w.Line, " ", w.Proof)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWarningsCountOnlyWhereTheKernelCanReach(t *testing.T) {
	source := &backend.Source{Name: "absent/k.cu", Text: `__device__ int direct() { return 1; }
__device__ int byMacro() { return 2; }
__device__ int idle() { return 3; }
struct Cell {
    __device__ int used() const { if (a) { return 4; } }
    __device__ int unused() { return 5; }
};
#define CALL byMacro()
template <int N> __global__ void launched(Cell c) { direct(); CALL; c.used(); /* idle() */ }
__global__ void other() { idle(); }`}
	job := &workload.Job{Steps: []workload.Step{{Source: source, Kernel: "launched<4>"}}}
	warnings := []Warning{{File: "cuda_fp16.hpp", Line: 1}}
	for _, line := range []int{1, 2, 3, 5, 6, 9, 10} {
		warnings = append(warnings, Warning{File: source.Name, Line: line})
	}
	var got []int
	for _, w := range Reachable(warnings, job) {
		got = append(got, w.Line)
	}
	if want := []int{1, 2, 5, 9}; !slices.Equal(got, want) {
		t.Errorf("got lines %v, want %v", got, want)
	}
}

func TestAHintIsShownOnlyWithAFailureThatItBearsOn(t *testing.T) {
	hint := Warnings(`k.cu(9): warning #549-D: variable "u" is used before its value is set`)
	for finding, want := range map[results.Finding]int{results.WrongValue: 1, results.OutOfBoundsWrite: 0} {
		trial := Trial{Job: new(workload.Job), Status: results.Wrong, Warnings: hint, Mistakes: []Mistake{{Finding: finding}}}
		if got := Possibilities([]Trial{trial})[0]; len(got) != want {
			t.Errorf("%s: got %q", finding, got)
		}
	}
}

func TestAReportGetsTheUsersOwnLine(t *testing.T) {
	files := Files{"src/k.cu": "", "src/own.h": ""}
	got := InOwnCode([]backend.Access{
		{Places: []string{"atomics.hpp:107"}, Callers: []string{"more.hpp:9", "own.h:4", "k.cu:18"}},
		{Places: []string{"own.h:2"}, Callers: []string{"k.cu:18"}},
		{Hazard: backend.UnsetValue, Places: []string{"harness.h:90"}},
	}, files)
	if len(got) != 2 || got[0].Places[0] != "own.h:4" || got[1].Places[0] != "own.h:2" {
		t.Errorf("got %+v", got)
	}
}

func TestAFarAddressNamesNoBuffer(t *testing.T) {
	job := &workload.Job{Buffers: []workload.Buffer{{Name: "x", Type: workload.TypeOf[float32](), Count: 10}}}
	far := []backend.Access{{Hazard: backend.InvalidWrite, Address: 0x9000}}
	if got := Accesses(backend.Checker{Margin: 2048}, far, job, map[string]uint64{"x": 0x1000}); got[0].Buffer != "" {
		t.Errorf("got %+v", got)
	}
}

// overrun is the damage from one index to another, around a buffer of 64 floats.
func overrun(buffer string, first, last int64) Mistake {
	return Mistake{Finding: results.OutOfBoundsWrite, Buffer: buffer, Length: 64, First: first, Last: last}
}

func buffersOf(mistakes []Mistake) string {
	var names []string
	for _, m := range mistakes {
		names = append(names, m.Buffer)
	}
	return strings.Join(slices.Compact(names), "")
}

func TestBystandersAreNotBlamed(t *testing.T) {
	const guard = usualGuard / 4
	job := new(workload.Job)
	for _, name := range []string{"a", "b", "c"} {
		job.Buffers = append(job.Buffers, workload.Buffer{Name: name, Type: workload.TypeOf[float32](), Count: 64})
	}
	after := func(buffer string) Mistake { return overrun(buffer, 64, 63+guard) }
	before := func(buffer string) Mistake { return overrun(buffer, -guard, -1) }
	for name, c := range map[string]struct {
		mistakes []Mistake
		want     string
	}{
		"up through one and into the next": {[]Mistake{after("a"), before("b"), after("b"), overrun("c", -guard, -9000)}, "a"},
		"down through one":                 {[]Mistake{before("a"), after("a"), before("b")}, "b"},
		"either way":                       {[]Mistake{after("a"), before("b")}, "ab"},
		"two short ones":                   {[]Mistake{overrun("a", 64, 70), overrun("b", 64, 70)}, "ab"},
		"a long one and a short one":       {[]Mistake{after("a"), overrun("b", -1, -1)}, "ab"},
	} {
		if got := buffersOf(WithoutBystanders(c.mistakes, job)); got != c.want {
			t.Errorf("%s: %s are blamed, want %s", name, got, c.want)
		}
	}

	seen := []Mistake{overrun("a", 64, 64)}
	if got := buffersOf(Overruled([]Mistake{after("a"), before("b"), overrun("c", 64, 70)}, seen)); got != "b" {
		t.Errorf("a checker that saw a clears %q, want b", got)
	}
}
