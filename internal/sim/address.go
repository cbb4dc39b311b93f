package sim

import (
	"github.com/twinbench/twinbench/internal/format/ptx"
)

// widestAccess is the most bytes that one lane reads or writes at once.
const widestAccess = 16

// An address in shared or private memory becomes a generic one by adding the start of its window.
const (
	sharedWindow = sharedSlot<<slotBits + slotMiddle
	paramWindow  = paramSlot<<slotBits + slotMiddle
)

// localWindow differs from thread to thread, so that a pointer into another thread's frame is seen.
func localWindow(thread int) uint64 { return uint64(localSlot+thread)<<slotBits + slotMiddle }

// Each shared array has a slot of its own among the 32-bit addresses, as each frame has among a thread's private ones.
const (
	arrayBits  = 22
	arraySlots = 1 << (32 - arrayBits)
	frameBits  = 28

	nullArray    = 0
	dynamicArray = 1
)

// array is a variable in shared memory.
type array struct {
	name         string
	offset, size int64 // in the block's memory
}

func (a array) end() int64 { return a.offset + a.size }

// arrayAddress keeps the low bits of an array's offset, and so its alignment and its banks.
func arrayAddress(slot int, offset int64) uint64 {
	return uint64(slot)<<arrayBits + 1<<(arrayBits-1) + skew(uint64(slot), arrayBits-2) + uint64(offset%1024)
}

func frameAddress(depth int) uint64 { return uint64(depth)<<frameBits + 1<<(frameBits-1) }

// toGeneric converts the addresses of a state space, after adding an offset.
func (w *warp) toGeneric(generic, addresses *reg, space ptx.Space, offset uint64) {
	switch space {
	case ptx.Shared:
		for lane, address := range addresses {
			generic[lane] = sharedWindow + lowHalf(address+offset)
		}
	case ptx.Local:
		for lane, address := range addresses {
			generic[lane] = localWindow(w.thread(lane)) + address + offset
		}
	default:
		for lane, address := range addresses {
			generic[lane] = address + offset
		}
	}
}

func (w *warp) thread(lane int) int { return w.index*lanes + lane }

// spaceOf returns the state space that a generic address is in.
func (m *Machine) spaceOf(address uint64) ptx.Space {
	switch slot := address >> slotBits; {
	case slot == sharedSlot:
		return ptx.Shared
	case slot == paramSlot:
		return ptx.Param
	case slot >= localSlot && slot < firstSlot:
		return ptx.Local
	}
	if a, _ := m.Find(address); a != nil && a.space == Constant {
		return ptx.Const
	}
	return ptx.Global
}

func (d *decoder) addressConversion() {
	d.form(2, "to global shared shared::cta local const param param::entry u64")
	space := d.in.Space()
	in := instruction{types: []ptx.Type{ptx.U64, ptx.U64}}
	switch {
	case d.in.Opcode == "isspacep":
		in.act = func(w *warp, _ *instruction, r []*reg, mask uint32) {
			for lane := range each(mask) {
				r[0][lane] = truth(w.block.run.machine.spaceOf(r[1][lane]) == space)
			}
		}
	case space == ptx.Local:
		in.compute = combine(d.in.Has("to"))
		window := d.input("local window", func(w *warp, _ *frame, r *reg) { w.toGeneric(r, &reg{}, ptx.Local, 0) })
		in.types = append(in.types, ptx.U64)
		d.emit(in, d.oneResult(), d.source(d.operand(1), ptx.U64), window)
		return
	case space == ptx.Shared:
		in.compute = combine(d.in.Has("to"))
		in.types = append(in.types, ptx.U64)
		d.emit(in, d.oneResult(), d.source(d.operand(1), ptx.U64), d.constant(sharedWindow))
		return
	default:
		in.compute = move
	}
	d.emit(in, d.oneResult(), d.source(d.operand(1), ptx.U64))
}

func (d *decoder) oneResult() []operand { return []operand{d.result(d.operand(0))} }

func move(r []*reg, mask uint32) {
	if mask == allLanes {
		*r[0] = *r[1]
		return
	}
	for lane := range each(mask) {
		r[0][lane] = r[1][lane]
	}
}

// combine returns the sum or the difference of an address and a window.
func combine(subtract bool) func(r []*reg, mask uint32) {
	sign := 1 - 2*truth(subtract)
	return func(r []*reg, mask uint32) {
		for lane := range each(mask) {
			r[0][lane] = r[1][lane] + sign*r[2][lane]
		}
	}
}
