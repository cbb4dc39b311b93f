package profile

import (
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// spinning loops as often as its input says, through a parameter in local memory as OpenCL passes it.
const spinning = `.version 9.0
.target sm_90, texmode_independent
.address_size 64
.entry spin(.param .u64 .ptr .global .align 4 turns, .param .u64 .ptr .shared .align 4 room)
{
	.reg .b64 a; .reg .b32 n; .reg .pred p;
	ld.param.u64 a, [turns];
	ld.global.u32 n, [a];
	ld.param.u64 a, [room];
	st.shared.u32 [a], n;
AGAIN:
	sub.s32 n, n, 1;
	setp.gt.s32 p, n, 0;
	@p bra AGAIN;
	ret;
}`

func spin(t *testing.T, turns int32, groups int64) (map[string]Profile, error) {
	job := &workload.Job{
		Buffers: []workload.Buffer{workload.Input("turns", 1, func(int64) int32 { return turns })},
		Steps: []workload.Step{{
			Kernel:   "spin",
			Geometry: backend.Geometry{Global: backend.Dims{groups}, Local: backend.Dims{1}},
			Args:     []workload.Arg{{Buffer: "turns"}, {LocalBytes: 4}},
		}},
	}
	return Run(t.Context(), job, backend.OpenCLC, map[string]Code{"spin": {Assembly: spinning, Symbol: "spin"}})
}

func TestASampleStandsForTheWholeLaunch(t *testing.T) {
	for _, test := range []struct {
		turns               int32
		groups, least, most int64
	}{{5, 7, 7, 7}, {5, 1e6, maxBlocks, maxBlocks}, {1e5, 500, 2, 26}} {
		profiles, err := spin(t, test.turns, test.groups)
		if err != nil {
			t.Fatal(err)
		}
		p := profiles["spin"]
		var subtractions int64
		for _, count := range p.Counts {
			if count.Instruction == "sub.s32" {
				subtractions = int64(float64(count.Warps)*p.Scale() + 0.5)
			}
		}
		if subtractions != int64(test.turns)*test.groups || p.Sampled < test.least || p.Sampled > test.most {
			t.Errorf("%+v: %d subtractions, from %d groups", test, subtractions, p.Sampled)
		}
	}
}

func TestAGroupPastTheLimitIsRefused(t *testing.T) {
	if _, err := spin(t, 1e9, 1); err == nil || !strings.Contains(err.Error(), "one group runs more than") {
		t.Errorf("got %v", err)
	}
}

func TestASampleCoversEveryColumnOfAGrid(t *testing.T) {
	columns := map[int64]int{}
	for _, block := range spread(64, 64*8) {
		columns[block%8]++
	}
	for column := range int64(8) {
		if columns[column] < 7 || columns[column] > 9 {
			t.Errorf("the columns have %v of 64 blocks", columns)
		}
	}
}

func TestLanesThatPartedForLongAreCountedTogetherAgain(t *testing.T) {
	const parting = `.entry k() {
	.reg .b32 n; .reg .pred p;
	mov.u32 n, %tid.x;
	mul.lo.s32 n, n, 100000;
AGAIN:
	sub.s32 n, n, 1;
	setp.gt.s32 p, n, 0;
	@p bra AGAIN;
	ret;
}`
	geometry := backend.Geometry{Global: backend.Dims{2}, Local: backend.Dims{2}}
	job := &workload.Job{Steps: []workload.Step{{Kernel: "k", Geometry: geometry}}}
	code := Code{Assembly: ".version 9.0\n.target sm_90\n.address_size 64\n" + parting, Symbol: "k"}
	profiles, err := Run(t.Context(), job, backend.CUDACpp, map[string]Code{"k": code})
	if err != nil {
		t.Fatal(err)
	}
	counts := profiles["k"].Counts
	if last := counts[len(counts)-1]; last.Instruction != "ret" || last.Warps != 1 {
		t.Errorf("got %+v", last)
	}
}
