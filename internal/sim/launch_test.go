package sim_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim"
)

func benchOf(t *testing.T, body string) *bench {
	return newBench(t, compile(t, "k.cu", kernel(body)))
}

func only(t *testing.T, result sim.Result) sim.Finding {
	t.Helper()
	if len(result.Findings) != 1 {
		t.Fatalf("want one finding, and got\n%s", describe(result))
	}
	return result.Findings[0]
}

func TestAFindingSumsUpItsOccurrences(t *testing.T) {
	b := benchOf(t, "if (blockIdx.x > 0) ((int2 *)b)[2040 + i % 48] = make_int2(0, 0);")
	launch := b.launch(4, 16)
	launch.Blocks = []int64{2, 1}
	f := only(t, b.run(t, "k", launch))
	got := []int64{f.Count, f.Offsets, f.Offset, f.Lowest, f.Highest, f.Bytes, f.Element, f.At.Block[0], f.At.Thread[0]}
	want := []int64{32, 32, 8 * 2056, 8 * 2056, 8 * 2087, 8, 4, 1, 0}
	if !slices.Equal(got, want) || f.Memory.Allocation != b.b || f.At.Action != sim.Write || f.At.Line != 2 {
		t.Errorf("got %v of %+v, want %v", got, f, want)
	}
}

func TestARaceNamesBothThreads(t *testing.T) {
	b := benchOf(t, "if (i == 37) b[9] = 1;\nif (i == 200) u[0] = b[9];")
	f := only(t, b.run(t, "k", b.launch(8, 32)))
	write := sim.Site{Place: sim.Place{File: f.At.File, Line: 2}, Block: sim.Dim3{1}, Thread: sim.Dim3{5}, Action: sim.Write}
	read := sim.Site{Place: sim.Place{File: f.At.File, Line: 3}, Block: sim.Dim3{6}, Thread: sim.Dim3{8}, Action: sim.Read}
	if f.At != read || *f.Other != write || f.Offset != 36 {
		t.Errorf("got %#v and %#v at %d", f.At, *f.Other, f.Offset)
	}
}

func TestMemoryThatTheHostFreedIsFound(t *testing.T) {
	b := benchOf(t, "b[0] = a[3];")
	b.a.Free()
	if f := only(t, b.run(t, "k", b.launch(1, 1))); f.Kind != sim.Freed || f.Memory.Name != "a" || f.Offset != 12 {
		t.Errorf("got %+v", f)
	}
}

func TestWhatIsWrittenCarriesOverCopiesAndLaunches(t *testing.T) {
	b := benchOf(t, "u[i] = a[i] + 1;")
	b.run(t, "k", b.launch(1, 10))
	must(0, b.a.Copy(0, b.u, 4, 400))
	if first := must(b.a.FirstUnwritten(0, 4*elements)); first != 36 {
		t.Errorf("the first unwritten byte is %d", first)
	}
	if f := only(t, b.run(t, "k", b.launch(1, 10))); f.Kind != sim.Unwritten || f.Memory.Name != "a" || f.Offset != 36 {
		t.Errorf("got %+v", f)
	}
	if b.a.Write(4*elements-1, []byte{1, 2}) == nil || b.a.Read(-1, []byte{0}) == nil {
		t.Error("the host may copy outside an allocation")
	}
}

func TestSumsOfFloatsRunOnAllCoresAndInOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	b := benchOf(t, "atomicAdd((float *)b, __fdiv_rn(1, i + 1));")
	result := b.run(t, "k", b.launch(2000, 40))
	var want float32
	for i := range 2000 * 40 {
		want += 1 / float32(i+1)
	}
	if got := contents[float32](b.b)[0]; got != want || result.Serial {
		t.Errorf("got %v, want %v; on one core: %v", got, want, result.Serial)
	}
}

func TestAnAttemptThatIsUndoneLeavesNoTrace(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	b := benchOf(t, `a[i] += 1; atomicAdd(b, 1); if (t == 0) printf("%d ", blockIdx.x); if (i >= 64 && t == 0) atomicExch(b + 1, atomicAdd(b + 2, 1));`)
	var printed strings.Builder
	b.Output = &printed
	result := b.run(t, "k", b.launch(5, 32))
	if got := contents[int32](b.b)[:3]; !result.Serial || !slices.Equal(got, []int32{160, 2, 3}) || contents[int32](b.a)[7] != 8 {
		t.Errorf("got %v and %v", got, contents[int32](b.a)[:8])
	}
	if printed.String() != "0 1 2 3 4 " {
		t.Errorf("it printed %q", printed.String())
	}
}

func TestPrintfReadsItsArguments(t *testing.T) {
	b := benchOf(t, `printf("%d %5.2f %s %lld %c|\n", t - 1, a[3] / 2.0f, t ? "one" : "none", -1LL << 40, 'x');`)
	var printed strings.Builder
	b.Output = &printed
	result := b.run(t, "k", b.launch(1, 2))
	if want := "-1  1.50 none -1099511627776 x|\n0  1.50 one -1099511627776 x|\n"; printed.String() != want || result.Findings != nil {
		t.Errorf("it printed %q, and found %s", printed.String(), describe(result))
	}
}

func TestABudgetStopsALaunchEarlyAndUndoesIt(t *testing.T) {
	b := benchOf(t, "b[i] = 1;\nif (i == 0) u[-1] = 0;")
	launch := b.launch(1<<30, 1)
	launch.Budget = 10000
	result, err := must(b.module.Kernel("k")).Run(t.Context(), launch)
	over, _ := errors.AsType[*sim.BudgetError](err)
	if over == nil || over.Projected < 1<<32 || result.Blocks > 20 || only(t, result).At.Line != 3 || contents[int32](b.b)[0] != 0 {
		t.Errorf("got %v after %s", err, describe(result))
	}
}

func TestStrayAccessesCountAgainstTheBudget(t *testing.T) {
	b := benchOf(t, "for (;;)\n((volatile int *)b)[5000 + i] = t++;")
	launch := b.launch(1, 64)
	launch.Budget = 1e6
	result, err := must(b.module.Kernel("k")).Run(t.Context(), launch)
	if _, over := errors.AsType[*sim.BudgetError](err); !over || only(t, result).Count > launch.Budget {
		t.Errorf("got %v after %s", err, describe(result))
	}
}

func TestAnEndlessLoopIsStopped(t *testing.T) {
	b := benchOf(t, "for (;;)\n((volatile int *)b)[i] = t++;")
	k, launch := must(b.module.Kernel("k")), b.launch(3, 1)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := k.Run(ctx, launch); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	launch.Budget = 100000
	_, err := k.Run(t.Context(), launch)
	if over, _ := errors.AsType[*sim.BudgetError](err); over == nil || over.At.Line != 3 {
		t.Errorf("got %#v", err)
	}
}

func TestASampleThatWaitsForOtherBlocksIsNoDeadlock(t *testing.T) {
	b := benchOf(t, "atomicAdd(b, 1); while (*(volatile int *)b < gridDim.x) {}")
	launch := b.launch(3, 1)
	launch.Blocks = []int64{0, 2}
	result, err := must(b.module.Kernel("k")).Run(t.Context(), launch)
	if !errors.Is(err, sim.ErrNeedsAllBlocks) || result.Findings != nil {
		t.Errorf("got %v and %s", err, describe(result))
	}
}

func TestALockCostsEachThreadLittle(t *testing.T) {
	b := benchOf(t, "if (t) return; while (atomicCAS(b, 0, 1)) {} b[1]++; __threadfence(); atomicExch(b, 0);")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	const blocks = 20000
	result := b.run(t, "k", b.launch(blocks, 1))
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / blocks; each > 20000 || result.Findings != nil || contents[int32](b.b)[1] != blocks {
		t.Errorf("each block takes %d bytes, and they give %s", each, describe(result))
	}
}

func TestInvalidLaunchesAreRefused(t *testing.T) {
	b := benchOf(t, "")
	for want, change := range map[string]func(*sim.Launch){
		"over the kernel's limit": func(l *sim.Launch) { l.Block = sim.Dim3{64, 32} },
		"is outside":              func(l *sim.Launch) { l.Grid[1] = math.MaxInt64 },
		"gets 2 arguments":        func(l *sim.Launch) { l.Args = l.Args[:2] },
		"argument 2 has 4 bytes":  func(l *sim.Launch) { l.Args[1] = arg(int32(0)) },
		"shared memory":           func(l *sim.Launch) { l.Shared = 1 << 62 },
		"cooperative":             func(l *sim.Launch) { l.Cooperative, l.Grid[0] = true, 5000 },
		"not all among":           func(l *sim.Launch) { l.Blocks = []int64{1} },
		"simulator's limit":       func(l *sim.Launch) { l.Grid = sim.Dim3{1 << 30, 4} },
	} {
		launch := b.launch(1, 1)
		change(&launch)
		_, err := must(b.module.Kernel("k")).Run(t.Context(), launch)
		if !errors.Is(err, sim.ErrInvalidLaunch) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhatCannotRunIsRefusedByNameAndLine(t *testing.T) {
	for code, want := range map[string]string{
		`asm volatile("cp.async.commit_group;");`:                                      "the instruction cp.async.commit_group",
		`asm volatile("ld.global.mmio.relaxed.sys.u32 %0, [%1];" : "=r"(t) : "l"(a));`: "the instruction ld.global.mmio.relaxed.sys.u32",
		`asm volatile("mov.u32 %0, %%clusterid.x;" : "=r"(t));`:                        "a read of the special register %clusterid.x",
		`extern __device__ void elsewhere(int); elsewhere(t);`:                         "a call of elsewhere, which the module does not define",
	} {
		b := newBench(t, compile(t, "k.cu", kernel(code)+`extern "C" __global__ void other() {}`, "-rdc=true", "--gpu-architecture=compute_90"))
		_, err := b.module.Kernel("k")
		if err == nil || !strings.HasSuffix(err.Error(), "k.cu:2: the simulator cannot run "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
		must(b.module.Kernel("other"))
	}
}

func TestFindingsAreBounded(t *testing.T) {
	var body strings.Builder
	for range sim.MaxFindings + 5 {
		body.WriteString("((volatile int *)b)[-1] = 0;\n")
	}
	b := benchOf(t, "u[0] = 1;\n"+body.String())
	result := b.run(t, "k", b.launch(2, 2))
	if len(result.Findings) != sim.MaxFindings || result.Omitted != 6 || result.Findings[0].Note {
		t.Errorf("got %d findings, and %d more", len(result.Findings), result.Omitted)
	}
}

// This is written as NVIDIA's OpenCL writes: without lines, and with the launch's offsets and local memory as it passes
// them.
const likeOpenCL = `.version 8.0
.target sm_70, texmode_independent
.address_size 64
.entry k(.param .u64 .ptr .global .align 4 out, .param .u64 .ptr .shared .align 4 scratch) {
	.reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p;
	ld.param.u64 %rd1, [out]; ld.param.u64 %rd2, [scratch];
	mov.b32 %r1, %envreg3; mov.u32 %r2, %tid.x; add.s32 %r3, %r1, %r2; mov.b32 %r4, %envreg6;
	mul.wide.u32 %rd3, %r3, 4; add.s64 %rd4, %rd2, %rd3; add.s64 %rd5, %rd1, %rd3;
	st.shared.u32 [%rd4], %r4;
	and.b32 %r5, %r3, 1;
	cases: .branchtargets even, odd;
	brx.idx %r5, cases;
odd:
	add.s32 %r4, %r4, 100;
even:
	redux.sync.max.s32 %r6, %r4, -1; add.s32 %r4, %r4, %r6;
	st.global.u32 [%rd5], %r4;
}`

func TestPTXWithoutLinesRuns(t *testing.T) {
	b := newBench(t, must(ptx.Parse(likeOpenCL)))
	launch := sim.Launch{Grid: sim.Dim3{7}, Block: sim.Dim3{3}, Blocks: []int64{0}, Args: []sim.Arg{arg(b.b), {Shared: 8, Name: "scratch"}}}
	f := only(t, b.run(t, "k", launch))
	if f.At.String() != "line 9 of the PTX" || f.Memory.Name != "scratch" || !slices.Equal(contents[int32](b.b)[:4], []int32{114, 214, 114, 0}) {
		t.Errorf("got %+v and %v", f, contents[int32](b.b)[:4])
	}
}

func TestCountsOfRequests(t *testing.T) {
	b := benchOf(t, `__shared__ int s[2048];
s[t * 32] = a[i * 4];
__syncthreads();
if (t % 4 == 0) atomicAdd(b + t % 8, s[0]);`)
	launch := b.launch(4, 64)
	launch.Blocks, launch.Count = []int64{1, 2}, true
	got := map[string][7]int64{}
	for _, c := range b.run(t, "k", launch).Counts {
		got[c.Instruction] = [...]int64{int64(c.Place.Line), c.Warps, c.Lanes, c.Sectors, c.Wavefronts, c.BankConflicts, c.Collisions}
	}
	for instruction, want := range map[string][7]int64{
		"ld.global.u32":       {3, 4, 128, 64, 0, 0, 0},
		"st.shared.u32":       {3, 4, 128, 0, 128, 124, 0},
		"ld.shared.u32":       {5, 4, 32, 0, 4, 0, 0},
		"atom.global.add.u32": {5, 4, 32, 4, 0, 0, 24},
	} {
		if got[instruction] != want {
			t.Errorf("%s: got %v, want %v", instruction, got[instruction], want)
		}
	}
}
