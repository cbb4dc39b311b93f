package sim

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
)

// record is an access. From the top, it has the block's ordinal, the block's time, the thread, whether the access is
// atomic only within its block, and the place. 0 is none.
type record uint64

const (
	narrowBit   = 1 << placeBits
	threadShift = placeBits + 1
	threadMask  = (MaxThreads - 1) << threadShift
	warpMask    = (MaxThreads - lanes) << threadShift
	timeShift   = threadShift + 10
	stampBits   = 64 - timeShift // for the ordinal and the time together
)

func (r record) place() placeID { return placeID(r % narrowBit) }
func (r record) thread() int    { return int(r & threadMask >> threadShift) }

// class is a sort of access, beside plain writes, of which memory remembers two.
type class int

const (
	reads class = iota
	strongReads
	atomics    // and strong writes
	reductions // atomics that wait for their block's turn
	classes
)

const pageBytes = 1024

// shadow is what a launch remembers of the accesses to an allocation, or to a block's shared memory.
type shadow struct {
	of     *memory
	pages  []atomic.Pointer[page]
	global bool
}

func newShadow(of *memory, global bool) *shadow {
	return &shadow{of: of, pages: make([]atomic.Pointer[page], (len(of.data)+pageBytes-1)/pageBytes), global: global}
}

// onlyRead stands for the shadow of an allocation that has only been read, which needs none.
var onlyRead = &shadow{}

// page has the records of up to pageBytes of memory. Its cells are as wide as the narrowest access so far, and each of
// its slices is empty until it is needed.
type page struct {
	lock       sync.Mutex
	start, end uint64
	shift      uint64 // a cell has 1<<shift bytes
	writes     []record
	others     [classes][][2]record

	// What the memory held before the launch.
	saved   bool
	data    []byte // nil for zeros
	written [pageBytes / 64]uint64
}

func (s *shadow) pageAt(offset uint64) *page {
	slot := &s.pages[offset/pageBytes]
	if p := slot.Load(); p != nil {
		return p
	}
	p := &page{start: offset &^ (pageBytes - 1), saved: !s.global}
	p.end = min(p.start+pageBytes, uint64(len(s.of.data)))
	p.forget()
	slot.CompareAndSwap(nil, p)
	return slot.Load()
}

func (p *page) forget() {
	p.shift = uint64(bits.TrailingZeros(widestAccess))
	p.writes = p.writes[:0]
	for class := range p.others {
		p.others[class] = p.others[class][:0]
	}
}

func (p *page) cells() int { return int((p.end-p.start-1)>>p.shift + 1) }

// blank returns cells without records, in the room of old ones if there is enough.
func blank[T any](old []T, cells int) []T {
	old = slices.Grow(old[:0], cells)[:cells]
	clear(old)
	return old
}

// refine makes the cells narrower.
func (p *page) refine(shift uint64) {
	by := p.shift - shift
	p.shift = shift
	p.writes = divide(p.writes, by, p.cells())
	for class, pairs := range p.others {
		p.others[class] = divide(pairs, by, p.cells())
	}
}

func divide[T any](wide []T, by uint64, cells int) []T {
	if len(wide) == 0 {
		return wide
	}
	narrow := slices.Grow(wide, cells-len(wide))[:cells]
	for i := cells - 1; i >= 0; i-- {
		narrow[i] = narrow[i>>by]
	}
	return narrow
}

// save must come before each write, so that the launch can be undone.
func (p *page) save(s *shadow) {
	if !p.saved {
		p.copyOut(s.of)
	}
}

var zeros [pageBytes]byte

func (p *page) copyOut(m *memory) {
	p.saved = true
	copy(p.written[:], m.written[p.start/64:])
	if data := m.data[p.start:p.end]; string(data) != string(zeros[:len(data)]) {
		p.data = slices.Clone(data)
	}
}

// restore puts back what the memory held before the launch.
func (s *shadow) restore() {
	for i := range s.pages {
		if p := s.pages[i].Load(); p != nil && p.saved {
			clear(s.of.data[p.start:p.end])
			copy(s.of.data[p.start:p.end], p.data)
			copy(s.of.written[p.start/64:], p.written[:])
		}
	}
}

func (s *shadow) forget() {
	for i := range s.pages {
		if p := s.pages[i].Load(); p != nil {
			p.forget()
		}
	}
}

// shadowOf returns the shadow that an access goes on record in, or nil. A write to global memory must not be made
// without one.
func (w *warp) shadowOf(g *region, action Action) *shadow {
	if g.Space == Shared {
		return w.block.sharedShadow
	}
	if g.Space != Global {
		return nil
	}
	s := g.Allocation.shadow.Load()
	if s == nil {
		s = w.block.run.touch(g.Allocation, action)
	}
	if s != onlyRead {
		return s
	}
	if action != Read {
		w.block.run.needShadow(g.Allocation)
	}
	return nil
}
