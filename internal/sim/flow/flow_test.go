package flow

import (
	"slices"
	"testing"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// The loop's rare branch comes after the function's end, and jumps back into it.
const text = `.version 8.0
.target sm_70
.address_size 64
.entry k(.param .u64 out) {
	.reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p;
	ld.param.u64 %rd1, [out];
	mov.u32 %r1, 0;
loop:
	setp.eq.u32 %p, %r1, 3;
	@%p bra rare;
latch:
	add.s32 %r1, %r1, 1;
	setp.lt.u32 %p, %r1, 9;
	@%p bra loop;
	mul.wide.s32 %rd2, %r1, 4;
	add.s64 %rd3, %rd1, %rd2;
	st.global.u32 [%rd3], %r2;
	ret;
rare:
	mov.u32 %r2, 5;
	bra latch;
}`

func function(t *testing.T) (f *ptx.Function, register func(name string) int) {
	module, err := ptx.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	f = module.Function("k")
	return f, func(name string) int {
		return slices.IndexFunc(f.Registers, func(r ptx.Register) bool { return r.Name == name })
	}
}

func TestALoopIsLaidOutInOnePiece(t *testing.T) {
	f, _ := function(t)
	var starts, loopEnds []int
	for _, b := range Layout(f) {
		starts, loopEnds = append(starts, b.From), append(loopEnds, b.LoopEnd.From)
	}
	if !slices.Equal(starts, []int{0, 2, 11, 4, 7}) || !slices.Equal(loopEnds, []int{0, 4, 4, 4, 7}) {
		t.Errorf("the blocks start at %v, and their loops end with those at %v", starts, loopEnds)
	}
}

func TestRegistersShareSlotsUnlessBothAreNeeded(t *testing.T) {
	f, register := function(t)
	r := Allocate(f, Layout(f))
	slots := map[int]bool{}
	for _, name := range []string{"%rd1", "%r1", "%r2", "%p"} {
		slots[r.Slot[register(name)]] = true
	}
	if len(slots) != 4 || r.Slots != 4 {
		t.Errorf("the loop's registers have %d slots, of %d", len(slots), r.Slots)
	}
	if reader, unset := r.Unset[register("%r2")]; !unset || reader != 9 || len(r.Unset) != 1 {
		t.Errorf("these may be unset: %v", r.Unset)
	}
}

func TestAnAddressIsTracedBack(t *testing.T) {
	f, _ := function(t)
	base := f.Body[9].Operands[0].Elements[0]
	if roots := Trace(f).Roots(base); !slices.Equal(roots, []Root{{Variable: f.Params[0], Loaded: true}}) {
		t.Errorf("the roots are %v", roots)
	}
	if feeders := Trace(f).Feeders(base); len(feeders) != 5 || feeders[4] != Signed || feeders[8] != Whole {
		t.Errorf("the feeders are %v", feeders)
	}
}
