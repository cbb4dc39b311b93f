package sim

import (
	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/arith"
	"github.com/twinbench/twinbench/internal/sim/flow"
)

// access is what an instruction does to memory.
type access struct {
	action         Action
	space          ptx.Space
	offset         uint64
	bytes, element uint64
	base           ptx.Operand
	byName         bool // it names a parameter in the frame, which pointers cannot reach
	signed, real   bool
	besideOthers   bool // other loads share its base, as when a struct is copied
	forBitField    bool
	checkedLater   bool // for races

	volatile, strong bool // a strong access is atomic, whether it reads, writes or does both
	tolerant         bool // it is not atomic, and yet does not race with those that are
	polls            bool // it may be how a loop waits
	acquires         bool
	releases         bool
	scope            scope

	update, sharedUpdate arith.Update
	replaces             bool // the new value does not depend on the old
}

const (
	spaceModifiers = "global shared shared::cta local const param param::entry param::func"
	orderModifiers = "weak volatile relaxed acquire release acq_rel cta gpu sys"
	cacheModifiers = "nc ca cg cs lu cv wb wt L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last " +
		"L1::no_allocate L2::64B L2::128B L2::256B"
	typeModifiers = "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64"
)

var vectorWidths = map[string]int{"": 1, "v2": 2, "v4": 4}

// accessTo returns an instruction that accesses an address, and the operand that has its base.
func (d *decoder) accessTo(address ptx.Operand, action Action, values int) (instruction, operand) {
	in := instruction{decisive: 1, decides: isAddress, types: d.in.Types()}
	if len(in.types) != 1 || address.Kind != ptx.Address || len(address.Elements) != 1 ||
		values != vectorWidths[d.choice("v2", "v4")] || values*in.types[0].Bytes() > widestAccess {
		d.refuse()
		in.types = []ptx.Type{ptx.B32}
		return in, d.constant(0)
	}
	t := in.types[0]
	in.access = access{
		action: action, space: d.in.Space(), offset: uint64(address.Offset), base: address.Elements[0],
		element: uint64(t.Bytes()), bytes: uint64(values * t.Bytes()), signed: t.Signed(), real: t.Float(),
		volatile: d.in.Has("volatile"), scope: d.scope(),
		strong:   action == Atomic || d.choice("relaxed", "acquire", "release") != "",
		acquires: d.choice("acquire", "acq_rel") != "",
		releases: d.choice("release", "acq_rel") != "",
	}
	in.tolerant = d.guesses[d.index] || d.isGroupsOwn()
	in.polls = in.strong || in.volatile || d.choice("cg", "cv") != ""
	if in.base.Kind == ptx.Symbol && in.space == ptx.Generic {
		in.space = in.base.Variable.Space
	}
	if in.space == ptx.Param {
		d.placeParameter(&in.access)
	}
	if action != Read && d.f.source.Kernel && in.space != ptx.Local && in.space != ptx.Shared {
		d.written = append(d.written, d.f.values.Roots(in.base)...)
	}
	if in.base.Kind == ptx.Symbol {
		return in, d.symbol(in.base.Variable, 0)
	}
	return in, d.source(in.base, ptx.U64)
}

// placeParameter makes an access to a parameter a private one, unless the parameter is the kernel's.
func (d *decoder) placeParameter(a *access) {
	if _, framed := d.f.offsets[a.base.Variable]; framed {
		a.space, a.byName = ptx.Local, true
		return
	}
	if !d.f.source.Kernel {
		a.space = ptx.Local
	}
}

func (d *decoder) load() {
	d.form(2, spaceModifiers, orderModifiers, cacheModifiers, typeModifiers, "v2 v4")
	results := d.results(d.operand(0))
	in, base := d.accessTo(d.operand(1), Read, len(results))
	in.act = (*warp).load
	in.besideOthers, in.forBitField = d.hasNeighbour(), d.setsBitField()
	d.deferCheck(&in, base)
	if start, isParam := d.params[in.base.Variable]; isParam && in.bytes == in.element && !in.signed {
		if at := uint64(start) + in.offset; at < uint64(d.paramBytes) && at+in.bytes <= uint64(d.paramBytes) {
			in.act = func(w *warp, in *instruction, r []*reg, mask uint32) {
				set(r[0], mask, number(w.block.run.params.data[at:], in.bytes))
			}
		}
	}
	d.emit(in, results, base)
}

func (d *decoder) store() {
	d.form(2, spaceModifiers, orderModifiers, cacheModifiers, typeModifiers, "v2 v4")
	in, base := d.accessTo(d.operand(0), Write, len(elements(d.operand(1))))
	in.act = (*warp).store
	d.emit(in, nil, append([]operand{base}, d.sources(d.operand(1), in.types[0])...)...)
}

func (d *decoder) atomic() {
	d.form(-1, spaceModifiers, orderModifiers, typeModifiers, "and or xor cas exch add inc dec min max noftz")
	at := int(truth(d.in.Opcode == "atom"))
	in, base := d.accessTo(d.operand(at), Atomic, 1)
	update, err := arith.Atomic(d.in)
	sharedUpdate, sharedErr := arith.SharedAtomic(d.in)
	if err != nil || sharedErr != nil || len(d.in.Operands) != at+2+int(truth(d.in.Has("cas"))) {
		d.refuse()
	}
	in.act, in.update, in.sharedUpdate, in.replaces = (*warp).atomic, update, sharedUpdate, d.in.Has("exch")
	in.decisive = 3

	var results []operand
	if old := d.operand(0); old.Kind == ptx.Named && at == 1 && d.registers.Read[old.Register] {
		results = d.oneResult()
	}
	b, c := d.operand(at+1), d.operand(len(d.in.Operands)-1)
	d.emit(in, results, base, d.source(b, in.types[0]), d.source(c, in.types[0]))
}

// allocationAt returns the allocation that a root of an address is in, or nil.
func (r *run) allocationAt(root flow.Root) *Allocation {
	if !root.Loaded {
		return r.kernel.module.variables[root.Variable]
	}
	start, isParam := r.kernel.params[root.Variable]
	if !isParam || root.Offset < 0 || root.Offset > root.Variable.Size-8 {
		return nil
	}
	a, _ := r.machine.Find(number(r.params.data[start+root.Offset:], 8))
	return a
}
