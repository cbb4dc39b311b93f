package sim_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/internal/sim"
)

// The kernels in testdata begin with KERNEL(name, blocks, threads), and check their own results with assert.
// A line that is to be found has a comment such as "//! race", and no other may be.
var (
	kernelLine  = regexp.MustCompile(`^(KERNEL|COOPERATIVE)\((\w+), (\d+), (\d+)\)`)
	includeLine = regexp.MustCompile(`#include .*\n`) // these must not see the prelude
	markLine    = regexp.MustCompile(`//! (.*)`)
)

const prelude = `#define KERNEL(name, blocks, threads) extern "C" __global__ void name(int *a, int *b, int *u)
#define COOPERATIVE KERNEL
#define T int(threadIdx.x)
#define I int(blockIdx.x * blockDim.x + threadIdx.x)
#line 1
`

type markedKernel struct {
	name            string
	blocks, threads int64
	cooperative     bool
	marks           []string
}

func markedKernels(source string) []*markedKernel {
	var kernels []*markedKernel
	var early []string // the marks of functions above a kernel
	inKernel := false
	for i, line := range strings.Split(source, "\n") {
		if m := kernelLine.FindStringSubmatch(line); m != nil {
			blocks, threads := must(strconv.ParseInt(m[3], 10, 64)), must(strconv.ParseInt(m[4], 10, 64))
			kernels = append(kernels, &markedKernel{m[2], blocks, threads, m[1] == "COOPERATIVE", early})
			early, inKernel = nil, true
		}
		inKernel = inKernel && line != ""
		m := markLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		for what := range strings.SplitSeq(m[1], ", ") {
			mark := fmt.Sprintf("%d: %s", i+1, what)
			if inKernel {
				kernels[len(kernels)-1].marks = append(kernels[len(kernels)-1].marks, mark)
			} else {
				early = append(early, mark)
			}
		}
	}
	return kernels
}

func marksOf(t *testing.T, path string, findings []sim.Finding) []string {
	marks := map[string]bool{}
	mark := func(at sim.Site, what string) {
		if at.File != must(filepath.Abs(path)) {
			t.Errorf("%s is at %s", what, at.Place)
		}
		marks[fmt.Sprintf("%d: %s", at.Line, what)] = true
	}
	for _, f := range findings {
		what := string(f.Kind)
		if f.Note {
			what = "note of " + what
		}
		if f.Kind == sim.OutOfBounds && f.Memory.Name != "" {
			what += " of " + strings.Split(f.Memory.Name, " at ")[0]
		}
		mark(f.At, what)
		if f.Other != nil && f.Kind != sim.Unwritten && f.Kind != sim.DivergentWarp {
			mark(*f.Other, what)
		}
		if f.Cause != nil {
			mark(f.Cause.At, string(f.Cause.Kind))
		}
	}
	return slices.Sorted(maps.Keys(marks))
}

func TestKernelsHaveTheirMarkedFindingsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, path := range must(filepath.Glob("testdata/*.cu")) {
		source := string(must(os.ReadFile(path)))
		for _, k := range markedKernels(source) {
			t.Run(filepath.Base(path)+"/"+k.name, func(t *testing.T) {
				code := compile(t, path, strings.Join(includeLine.FindAllString(source, -1), "")+prelude+source)
				var outcomes []string
				for _, cores := range []int{1, 4} {
					runtime.GOMAXPROCS(cores)
					b := newBench(t, code)
					launch := b.launch(k.blocks, k.threads)
					launch.Cooperative, launch.Budget = k.cooperative, 1e8
					result := b.run(t, k.name, launch)
					slices.Sort(k.marks)
					if got := marksOf(t, path, result.Findings); !slices.Equal(got, k.marks) {
						t.Fatalf("got %q\nwant %q\n%s", got, k.marks, describe(result))
					}
					outcomes = append(outcomes, fmt.Sprint(describe(result), contents[int32](b.a), contents[int32](b.b)))
				}
				if outcomes[0] != outcomes[1] {
					t.Errorf("one core gives\n%.2000s\nand four give\n%.2000s", outcomes[0], outcomes[1])
				}
			})
		}
	}
}

func describe(result sim.Result) string {
	text := fmt.Sprintln(result.Instructions, result.Blocks, result.Serial, result.Suspects)
	for _, f := range result.Findings {
		text += fmt.Sprintln(f.Kind, f.At.Place, f.At.Block, f.At.Thread, f.Other, f.Count, f.Memory.Name, f.Offset, f.Lowest, f.Highest, f.Offsets, f.Detail, f.Cause)
	}
	return text
}
