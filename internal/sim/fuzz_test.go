package sim_test

import (
	"context"
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim"
)

const everySort = `.version 8.0
.target sm_70
.address_size 64
.extern .func (.param .b64 p) malloc(.param .b64 n);
.extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a);
.const .align 4 .b8 text[4] = {37, 100};
.global .u64 pointer = generic(text);
.global .texref picture;
.func (.param .b32 r) f(.param .b32 x) { .reg .b32 %a; ld.param.u32 %a, [x]; st.param.b32 [r], %a; ret; }
.entry k(.param .u64 a, .param .u64 b) {
	.reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p;
	.shared .align 8 .b8 s[64]; .local .align 8 .b8 l[16]; .param .b32 x; .param .b32 y; .param .b64 z;
	ld.param.u64 %rd1, [a]; mov.u32 %r1, %tid.x; mov.u64 %rd2, l; cvta.local.u64 %rd3, %rd2;
	ld.v2.u32 {%r2, %r3}, [%rd3+8]; st.shared.v2.u32 [s+8], {%r1, %r2};
	st.param.b32 [x], %r1; call (y), f, (x); ld.param.b32 %r4, [y];
	st.param.b64 [z], 8; call (z), malloc, (z); call (y), vprintf, (z, z);
again:
	atom.global.cas.b32 %r5, [%rd1], 0, 1; setp.ne.u32 %p, %r5, 0; @%p bra again;
	membar.gl; st.release.gpu.u32 [%rd1], 0; red.shared.add.u32 [s], 1;
	shfl.sync.down.b32 %r6|%p, %r2, 1, 31, -1; vote.sync.ballot.b32 %r7, !%p, -1; bar.warp.sync -1;
	bar.red.popc.u32 %r8, 0, %p; bar.arrive 1, 32; add.cc.u32 %r8, %r8, %r7; mov.b64 %rd4, {%r8, %r6};
	tex.2d.v4.u32.s32 {%r1, %r2, %r3, %r4}, [picture, {%r1, %r2}];
	sust.b.1d.b32.trap [%rd4, {%r1}], {%r2}; txq.width.b32 %r1, [%rd4];
	mad.lo.s32 %r1, %r1, %r2, %r3; mul.wide.s32 %rd5, %r1, 4; add.s64 %rd5, %rd5, %rd1; st.global.u32 [%rd5], %r4;
}`

// FuzzRun holds that whatever parses is either refused or run, without a panic.
func FuzzRun(f *testing.F) {
	f.Add(likeOpenCL)
	f.Add(everySort)
	f.Fuzz(tryToRun)
}

const garbles = 400

var token = regexp.MustCompile(`\[[^\]]*\]|\{%[^}]*\}|[%.]?\w+|,[^,;]*`)

// Random bytes seldom get past the parser, so this swaps whole words and operands.
func TestGarbledInstructionsAreRefusedOrRun(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	tokens := token.FindAllStringIndex(everySort, -1)
	for range garbles {
		to, from := tokens[random.IntN(len(tokens))], tokens[random.IntN(len(tokens))]
		if random.IntN(8) == 0 {
			from = []int{0, 0}
		}
		tryToRun(t, everySort[:to[0]]+everySort[from[0]:from[1]]+everySort[to[1]:])
	}
}

func tryToRun(t *testing.T, text string) {
	code, err := ptx.Parse(text)
	if err != nil || holdsMuch(code) {
		return
	}
	m := sim.NewMachine()
	module, err := m.Load(code)
	if err != nil {
		return
	}
	k, err := module.Kernel("k")
	if err != nil && (text == everySort || text == likeOpenCL) {
		t.Fatal(err)
	}
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	launch := sim.Launch{Grid: sim.Dim3{2}, Block: sim.Dim3{35}, Budget: 1e5, Count: true}
	launch.Args = args(must(m.Alloc("a", 100)), must(m.Alloc("b", 7)))
	if result, _ := k.Run(ctx, launch); len(result.Findings) > sim.MaxFindings {
		t.Errorf("there are %d findings", len(result.Findings))
	}
}

func holdsMuch(code *ptx.Module) bool {
	variables := code.Variables
	for _, f := range code.Functions {
		variables = append(variables, f.Variables...)
	}
	for _, v := range variables {
		if v.Size > 1<<16 {
			return true
		}
	}
	return false
}
