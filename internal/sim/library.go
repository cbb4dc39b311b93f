package sim

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/sim/printf"
)

// libraryFunction is one that a driver provides.
type libraryFunction struct {
	args []int64 // their sizes
	run  func(w *warp, in *instruction, lane int, args []uint64) uint64
}

var library = map[string]libraryFunction{
	"vprintf":      {[]int64{8, 8}, (*warp).vprintf},
	"malloc":       {[]int64{8}, (*warp).malloc},
	"free":         {[]int64{8}, (*warp).free},
	"__assertfail": {[]int64{8, 8, 4, 8, 8}, (*warp).assertFail},
}

func (d *decoder) libraryCall(name string, c *call) {
	function, known := library[name]
	suits := slices.EqualFunc(c.args, function.args, func(arg span, size int64) bool { return arg.size == size })
	if !known || !suits || slices.ContainsFunc(c.results, func(s span) bool { return s.size != 4 && s.size != 8 }) {
		d.fail("a call of %s, which the module does not define", sourceName(name))
		return
	}
	d.emit(instruction{steer: func(w *warp, in *instruction, _ []*reg, mask uint32) {
		f := w.now.frame
		args := make([]uint64, len(c.args))
		for lane := range each(mask) {
			own := int64(lane) * f.frameBytes
			for i, arg := range c.args {
				args[i] = number(f.memory.data[own+arg.offset:], uint64(arg.size))
			}
			value := function.run(w, in, lane, args)
			for _, result := range c.results {
				putNumber(f.memory.data[own+result.offset:], uint64(result.size), value)
				f.memory.mark(own+result.offset, own+result.offset+result.size, true)
			}
		}
	}}, nil)
}

// reader reads memory for one lane, with all the checks of a load.
type reader struct {
	w    *warp
	in   instruction
	lane int
	next uint64 // the address of the next of printf's arguments
}

func (w *warp) reader(in *instruction, lane int) *reader { return &reader{w: w, in: *in, lane: lane} }

func (r *reader) at(address, size uint64) uint64 {
	w, in := r.w, &r.in
	in.access = access{action: Read, bytes: size, element: size}
	var value reg
	value[r.lane] = address
	q := w.request(in, &value, 1<<r.lane)
	if !w.next(in, q, nil) {
		return 0
	}
	if s := w.shadowOf(&q.region, Read); s != nil {
		w.checkReads(in, q, s)
	}
	if q.read(&value, 0, size) != 0 {
		w.reportDoubt(w.originAt(in, q, r.lane), in, r.lane, isPrinted)
	}
	return value[r.lane]
}

// Number implements [printf.Args].
func (r *reader) Number(size uint64) uint64 {
	address := (r.next + size - 1) &^ (size - 1)
	r.next = address + size
	return r.at(address, size)
}

// Text implements [printf.Args].
func (r *reader) Text(address uint64, most int) string {
	var text []byte
	for len(text) < min(most, MaxOutput) {
		letter := byte(r.at(address+uint64(len(text)), 1))
		if letter == 0 {
			break
		}
		text = append(text, letter)
	}
	return string(text)
}

func (w *warp) vprintf(in *instruction, lane int, args []uint64) uint64 {
	if args[0] == 0 {
		return ones(32)
	}
	r := w.reader(in, lane)
	r.next = args[1]
	text, count := printf.Format(r.Text(args[0], MaxOutput), r)
	w.block.print(text)
	return uint64(count)
}

func (b *block) print(text string) {
	b.output = append(b.output, text[:min(len(text), MaxOutput-len(b.output))]...)
}

func (w *warp) assertFail(in *instruction, lane int, args []uint64) uint64 {
	const longest = 1000
	w.fail(Assertion, in, 1<<lane, w.reader(in, lane).Text(args[0], longest))
	return 0
}

// heapCost returns how much of the heap an allocation takes.
func heapCost(size int64) int64 { return roundUp(max(1, size), widestAccess) }

func (w *warp) malloc(in *instruction, lane int, args []uint64) uint64 {
	r, m := w.block.run, w.block.run.machine
	r.needSerial() // the addresses depend on the order
	if !r.serial || args[0] > MaxAllocation || heapCost(int64(args[0])) > m.Heap-m.heapUsed {
		return 0
	}
	a, err := m.Alloc(fmt.Sprint("the memory from malloc at ", w.site(w.now.frame, in, lane).Place), int64(args[0]))
	if err != nil {
		r.abandon(err)
		return 0
	}
	a.onHeap = true
	m.heapUsed += heapCost(a.size)
	return a.address
}

func (w *warp) free(in *instruction, lane int, args []uint64) uint64 {
	r := w.block.run
	r.needSerial()
	if !r.serial || args[0] == 0 {
		return 0
	}
	a, offset := r.machine.Find(args[0])
	switch {
	case a == nil || !a.onHeap:
		w.report(BadFree, w.now.frame, in, lane, false, "the pointer does not come from a kernel's malloc")
	case offset != 0:
		w.report(BadFree, w.now.frame, in, lane, false, fmt.Sprintf("the pointer is at byte %d of %s", offset, a.Name))
	case a.freed:
		w.report(BadFree, w.now.frame, in, lane, false, a.Name+" has been freed before")
	case a.address>>slotBits-firstSlot >= uint64(r.allocations):
		a.Free()
		a.shadow.Store(nil)
	default: // its bytes are kept for as long as the attempt may be undone
		a.freed = true
		r.machine.heapUsed -= heapCost(a.size)
		r.freed = append(r.freed, a)
	}
	return 0
}
