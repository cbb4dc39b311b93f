package sim

import (
	"maps"
	"math/bits"
	"slices"
)

// Reading what nothing wrote is no mistake in itself. The bits are in doubt, and so is whatever depends on them, until
// one matters.

// The ways in which a value matters.
const (
	decidesBranch = "decides a branch"
	isAddress     = "goes into an address or an atomic operation"
	reachesGlobal = "reaches global memory"
	isPrinted     = "is printed"
)

// origin is where a doubt began.
type origin struct {
	kind   Kind
	place  placeID
	block  *Dim3 // nil for the thread in which it matters
	thread int
	detail string

	memory                 Memory
	offset, bytes, element int64

	// strict is set if the bits may be a struct's padding, which is harmless to copy.
	// It is the origin of what is computed from them.
	strict *origin
}

func (o *origin) asPadding() *origin {
	padding := *o
	padding.strict = o
	return &padding
}

func (o *origin) computed() *origin {
	if o.strict != nil {
		return o.strict
	}
	return o
}

type doubt struct {
	bits   uint64
	origin *origin
}

// doubts are those of a frame's registers.
type doubts struct {
	doubted int      // how many slots have any
	masks   []uint32 // by slot
	ofLanes []*[lanes]doubt
}

func (d *doubts) trustAll() {
	if d.doubted > 0 {
		d.doubted = 0
		clear(d.masks)
	}
}

func (f *frame) setDoubt(slot, lane int, d doubt) {
	if f.masks == nil {
		f.masks, f.ofLanes = make([]uint32, f.slots), make([]*[lanes]doubt, f.slots)
	}
	if f.ofLanes[slot] == nil {
		f.ofLanes[slot] = new([lanes]doubt)
	}
	f.doubted += int(truth(f.masks[slot] == 0))
	f.masks[slot] |= 1 << lane
	f.ofLanes[slot][lane] = d
}

func (f *frame) slotOf(operand int) int { return f.function.operands[operand].slot }

// inDoubt returns the lanes in which one of the function's operands is in doubt.
func (f *frame) inDoubt(operand int) uint32 {
	if f.doubted == 0 || f.function.operands[operand].constant != nil {
		return 0
	}
	return f.masks[f.slotOf(operand)]
}

func (f *frame) doubtOf(operand, lane int) doubt {
	if f.inDoubt(operand)>>lane&1 == 0 {
		return doubt{}
	}
	return f.ofLanes[f.slotOf(operand)][lane]
}

func (f *frame) trust(operand int, mask uint32) {
	if doubted := f.inDoubt(operand); doubted&mask != 0 {
		f.masks[f.slotOf(operand)] &^= mask
		f.doubted -= int(truth(doubted&^mask == 0))
	}
}

func (f *frame) trustResults(in *instruction, mask uint32) {
	for i := range in.results {
		f.trust(in.from+i, mask)
	}
}

// demandKnown checks the sources that an instruction depends on, and trusts the results that it is going to write.
func (w *warp) demandKnown(in *instruction, mask uint32) {
	for i := range in.decisive {
		w.demand(in, in.from+in.results+i, mask, in.decides)
	}
	if !in.joins {
		w.now.frame.trustResults(in, mask)
	}
}

func (w *warp) demand(in *instruction, operand int, mask uint32, why string) {
	f := w.now.frame
	for lane := range each(f.inDoubt(operand) & mask) {
		w.reportDoubt(f.doubtOf(operand, lane).origin, in, lane, why)
	}
}

// unsetRegister is one that the compiler made of a variable that may be read before it is set.
type unsetRegister struct {
	slot   int
	origin *origin
}

func (d *decoder) listUnset() {
	for _, register := range slices.Sorted(maps.Keys(d.registers.Unset)) {
		o := &origin{kind: Unwritten, memory: Memory{Space: Private, Name: d.f.name}, detail: "a variable is never set"}
		d.place = d.placed[d.registers.Unset[register]]
		o.place = d.placeID()
		d.f.unset = append(d.f.unset, unsetRegister{d.registers.Slot[register], o.asPadding()})
	}
}

func (w *warp) doubtUnset(f *frame, mask uint32) {
	for _, unset := range f.unset {
		f.registers[unset.slot] = reg{}
		for lane := range each(mask) {
			f.setDoubt(unset.slot, lane, doubt{^uint64(0), unset.origin})
		}
	}
}

func (w *warp) newOrigin(kind Kind, f *frame, in *instruction, lane int) *origin {
	index := w.block.index
	return &origin{kind: kind, place: w.block.run.kernel.placeOf(f, in), block: &index, thread: w.thread(lane)}
}

// originAt returns the origin of the doubt about a lane's access to unwritten bytes.
func (w *warp) originAt(in *instruction, q *request, lane int) *origin {
	m, offset := q.region.bytes, q.offsets[lane]
	unwritten := m.unwrittenIn(offset, in.bytes)
	first := uint64(bits.TrailingZeros64(unwritten))
	if o := m.origins[offset+first]; o != nil {
		return o
	}
	o := w.newOrigin(Unwritten, w.now.frame, in, lane)
	o.memory, o.bytes, o.element = q.region.Memory, int64(in.bytes), int64(in.element)
	o.offset = q.offsetOf(lane) + int64(first/in.element*in.element)

	// A struct is copied in pieces as wide as its alignment, each of which has a field, or field by field, or by bytes.
	const word = 8
	inPieces := in.besideOthers && !in.real || in.bytes == 1
	if inPieces && q.region.Space == Global { // another block may be writing the bytes beside these
		w.block.run.needSerial()
	}
	besideField := inPieces && m.unwrittenIn(offset&^(word-1), word) != ones(word)
	if unwritten != ones(in.bytes) || besideField || in.byName || in.forBitField {
		return o.asPadding()
	}
	return o
}

// bitsOfBytes turns a bit for each byte into eight.
func bitsOfBytes(bytes uint64) uint64 {
	var all uint64
	for i := range each(uint32(bytes)) {
		all |= 0xFF << (8 * i)
	}
	return all
}

func (w *warp) doubtLoaded(in *instruction, q *request) {
	f := w.now.frame
	for lane := range each(q.mask) {
		unwritten := q.region.bytes.unwrittenIn(q.offsets[lane], in.bytes)
		if unwritten == 0 {
			continue
		}
		o := w.originAt(in, q, lane)
		for i := range in.results {
			if own := unwritten >> (uint64(i) * in.element) & ones(in.element); own != 0 {
				f.setDoubt(f.slotOf(in.from+i), lane, doubt{bitsOfBytes(own), o})
			}
		}
	}
}

// markInDoubt marks the bytes of a lane's store as written, except those that are wholly in doubt.
func (w *warp) markInDoubt(in *instruction, q *request, lane int) {
	m, global := q.region.bytes, q.region.Space == Global
	for i := range in.bytes / in.element {
		offset := q.offsets[lane] + i*in.element
		d := w.now.frame.doubtOf(in.from+1+int(i), lane)
		d.bits &= ones(8 * in.element)
		if d.bits != 0 && global && d.origin.strict == nil {
			w.reportDoubt(d.origin, in, lane, reachesGlobal)
			d.bits = 0
		}
		if d.bits == 0 {
			m.markAligned(offset, in.element)
			continue
		}
		for at := offset; at < offset+in.element; at++ {
			switch {
			case uint8(d.bits>>(8*(at-offset))) != 0xFF:
				m.markAligned(at, 1)
			case !global:
				m.mark(int64(at), int64(at)+1, false)
				m.setOrigin(at, d.origin)
			}
		}
	}
}

// doubtUpdated follows an atomic operation on unwritten bytes.
func (w *warp) doubtUpdated(in *instruction, q *request, lane int) {
	f, m, offset := w.now.frame, q.region.bytes, q.offsets[lane]
	o := w.originAt(in, q, lane).computed()
	if in.results > 0 {
		f.setDoubt(f.slotOf(in.from), lane, doubt{ones(8 * in.bytes), o})
	}
	switch {
	case in.replaces:
		m.markAligned(offset, in.bytes)
	case q.region.Space == Global:
		w.reportDoubt(o, in, lane, reachesGlobal)
		m.markAligned(offset, in.bytes)
	default:
		for i := range each(uint32(m.unwrittenIn(offset, in.bytes))) {
			m.setOrigin(offset+uint64(i), o)
		}
	}
}
