package sim

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// frame is one call of a function, by the lanes that made it together.
type frame struct {
	*function
	registers []reg
	operands  []*reg
	memory    memory // each lane's bytes in turn
	doubts

	caller     *frame
	call       *call
	returnTo   int
	depth      int
	stackBytes int64
	occupants  uint32
}

// call is where the caller's frame has a call's arguments and results.
type call struct {
	place         placeID
	args, results []span
}

type span struct{ offset, size int64 }

func (d *decoder) call() {
	d.form(-1, "uni")
	c := &call{place: d.placeID()}
	at := 0
	if d.operand(0).Kind == ptx.List {
		c.results = d.spans(d.operand(0))
		at++
	}
	if at+1 < len(d.in.Operands) && d.operand(at+1).Kind == ptx.List {
		c.args = d.spans(d.operand(at + 1))
	}
	target := d.operand(at)
	switch {
	case target.Kind != ptx.Callee:
		if _, first := d.slot("indirect call"); first {
			d.reachPointees()
		}
		d.emit(instruction{steer: c.throughPointer, decisive: 1, decides: isAddress}, nil, d.source(target, ptx.U64))
	case !target.Function.Defined:
		d.libraryCall(target.Function.Name, c)
	case target.Function.Kernel || !c.suits(target.Function):
		d.fail("this call of %s, which does not suit its parameters", sourceName(target.Function.Name))
	default:
		callee := d.reach(target.Function)
		direct := func(w *warp, in *instruction, _ []*reg, mask uint32) { c.make(w, in, callee, mask) }
		d.emit(instruction{steer: direct}, nil)
	}
}

func (d *decoder) spans(list ptx.Operand) []span {
	var spans []span
	for _, o := range list.Elements {
		offset, framed := d.f.offsets[o.Variable]
		if !framed {
			d.fail("a call whose arguments are not parameters")
			return nil
		}
		spans = append(spans, span{offset, o.Variable.Size})
	}
	return spans
}

func (c *call) suits(f *ptx.Function) bool {
	return len(c.args) == len(f.Params) && len(c.results) <= len(f.Results)
}

func (c *call) throughPointer(w *warp, in *instruction, r []*reg, mask uint32) {
	for mask != 0 {
		address := r[0][firstOf(mask)]
		same := whereEqual(r[0], mask, address)
		mask &^= same
		callee := w.block.run.kernel.byAddress[address]
		if callee == nil || callee.source.Kernel || !c.suits(callee.source) {
			w.fail(Trap, in, same, fmt.Sprintf("it calls through the pointer %#x, which is no such function", address))
			continue
		}
		c.make(w, in, callee, same)
	}
}

func (c *call) make(w *warp, in *instruction, callee *function, mask uint32) {
	caller := w.now.frame
	if caller.depth+1 == MaxCalls || caller.stackBytes+callee.frameBytes > MaxFrame {
		const detail = "the stack overflows: a thread may be in %d calls, with %d bytes of private memory"
		w.fail(Trap, in, mask, fmt.Sprintf(detail, MaxCalls, MaxFrame))
		return
	}
	f := w.enter(callee, caller, mask)
	f.call, f.returnTo = c, w.now.pc
	for i, arg := range c.args {
		param := callee.source.Params[i]
		pass(f, callee.offsets[param], caller, arg.offset, min(arg.size, param.Size), mask)
	}
	state := ready
	if w.hasHadItsTime() { // recursion needs no loop to take long
		state = asleep
		w.block.busy++
	}
	called := w.park(mask, state)
	called.frame, called.pc = f, 0
}

// leave returns from a function.
func (w *warp) leave(in *instruction, r []*reg, mask uint32) {
	f := w.now.frame
	if f.caller == nil {
		w.exit(in, r, mask)
		return
	}
	for i, result := range f.call.results {
		returned := f.source.Results[i]
		pass(f.caller, result.offset, f, f.offsets[returned], min(result.size, returned.Size), mask)
	}
	back := w.park(mask, ready)
	back.frame, back.pc = f.caller, f.returnTo
	w.block.vacate(f, mask)
}

// pass copies an argument or a result from frame to frame, with what is known of its unwritten bytes.
func pass(target *frame, to int64, source *frame, from, size int64, mask uint32) {
	for lane := range each(mask) {
		to, from := to+int64(lane)*target.frameBytes, from+int64(lane)*source.frameBytes
		target.memory.copyFrom(to, &source.memory, from, size)
		if len(source.memory.origins)+len(target.memory.origins) == 0 {
			continue
		}
		for i := range size {
			target.memory.setOrigin(uint64(to+i), source.memory.origins[uint64(from+i)])
		}
	}
}

// enter returns a frame for a call.
func (w *warp) enter(callee *function, caller *frame, mask uint32) *frame {
	f := w.block.worker.frameFor(callee)
	f.caller, f.occupants, f.depth, f.stackBytes = caller, mask, 0, callee.frameBytes
	if caller != nil {
		f.depth, f.stackBytes = caller.depth+1, caller.stackBytes+callee.frameBytes
	}
	for _, input := range callee.inputs {
		input.fill(w, f, &f.registers[input.slot])
	}
	w.doubtUnset(f, mask)
	return f
}

// vacate takes lanes out of a frame, which is used again when it has none.
func (b *block) vacate(f *frame, mask uint32) {
	f.occupants &^= mask
	if f.occupants == 0 {
		b.worker.frames[f.index] = append(b.worker.frames[f.index], f)
	}
}

// frameFor returns a frame whose registers hold anything: none is read before it is set.
func (w *worker) frameFor(callee *function) *frame {
	if spare := w.frames[callee.index]; len(spare) > 0 {
		f := spare[len(spare)-1]
		w.frames[callee.index] = spare[:len(spare)-1]
		f.memory.reset()
		f.trustAll()
		return f
	}
	f := &frame{function: callee, registers: make([]reg, callee.slots), memory: newMemory(lanes * callee.frameBytes)}
	f.operands = make([]*reg, len(callee.operands))
	for i, o := range callee.operands {
		f.operands[i] = o.constant
		if o.constant == nil {
			f.operands[i] = &f.registers[o.slot]
		}
	}
	return f
}
