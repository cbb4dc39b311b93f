package sim

import (
	"math/bits"
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

const (
	sectorBytes = 32
	banks       = 32
	bankBytes   = 4
)

func (b *block) count(in *instruction, mask uint32) {
	b.counts[in.id].Warps++
	b.counts[in.id].Lanes += int64(bits.OnesCount32(mask))
}

func (w *warp) countRequest(in *instruction, q *request) {
	c := &w.block.counts[in.id]
	if in.byName || in.source.Opcode == "call" {
		return
	}
	for rest := q.waiting; rest != 0; {
		machine := w.block.run.machine
		space := machine.spaceOf(q.addresses[firstOf(rest)])
		var mask uint32
		for lane := range each(rest) {
			mask |= uint32(truth(machine.spaceOf(q.addresses[lane]) == space)) << lane
		}
		rest &^= mask
		switch space {
		case ptx.Global:
			c.GlobalRequests++
			c.Sectors += int64(len(q.units(mask, sectorBytes)))
		case ptx.Shared:
			c.countShared(in, q, mask)
		case ptx.Const, ptx.Param:
			c.ConstantRequests++
			c.ConstantAddresses += int64(len(q.units(mask, 1)))
		default:
			c.LocalRequests++
		}
		if in.action == Atomic {
			c.Collisions += int64(bits.OnesCount32(mask) - len(q.units(mask, 1)))
		}
	}
}

// units returns the different aligned pieces of a size that some lanes' addresses are in.
func (q *request) units(mask uint32, size uint64) []uint64 {
	units := make([]uint64, 0, lanes)
	for lane := range each(mask) {
		units = append(units, q.addresses[lane]/size)
	}
	slices.Sort(units)
	return slices.Compact(units)
}

// countShared counts a request's wavefronts, each of which serves one word of each bank. Accesses of 8 bytes are served
// a half of the warp at a time, and those of 16 a quarter, or twice as many lanes if neighbours share their addresses.
func (c *Count) countShared(in *instruction, q *request, mask uint32) {
	width := max(bankBytes, in.bytes)
	together := banks * bankBytes / width
	if together < lanes && in.action == Read && (q.paired(mask, 1) || q.paired(mask, 2)) {
		together *= 2
	}
	c.SharedRequests++
	for first := uint64(0); first < lanes; first += together {
		var load [banks]int64
		for _, unit := range q.units(mask&uint32(ones(together)<<first), width) {
			load[unit*width/bankBytes%banks]++
		}
		wavefronts := slices.Max(load[:])
		c.Wavefronts += wavefronts
		c.BankConflicts += max(0, wavefronts-1)
	}
}

// paired reports whether each lane has the address of the one whose number differs in one bit, or that one is idle.
func (q *request) paired(mask uint32, bit int) bool {
	for lane := range each(mask) {
		if mask>>(lane^bit)&1 != 0 && q.addresses[lane] != q.addresses[lane^bit] {
			return false
		}
	}
	return true
}

// counts sums those of all the cores, for the instructions of the PTX that ran.
func (r *run) counts() []Count {
	if !r.Count {
		return nil
	}
	var all []Count
	for _, f := range r.kernel.functions {
		for i := range f.body {
			in := &f.body[i]
			c := Count{Instruction: in.source.Name(), Function: f.name, PTXLine: in.source.Line}
			c.Place.Line = c.PTXLine
			for _, w := range r.workers {
				c.add(&w.counts[in.id])
			}
			if c.Warps == 0 || in.added {
				continue
			}
			if place := r.kernel.places.all[in.place]; place.File != "" && in.source.Source != nil {
				c.Place = place
			}
			all = append(all, c)
		}
	}
	return all
}

func (c *Count) add(other *Count) {
	c.Warps += other.Warps
	c.Lanes += other.Lanes
	c.GlobalRequests += other.GlobalRequests
	c.Sectors += other.Sectors
	c.SharedRequests += other.SharedRequests
	c.Wavefronts += other.Wavefronts
	c.BankConflicts += other.BankConflicts
	c.ConstantRequests += other.ConstantRequests
	c.ConstantAddresses += other.ConstantAddresses
	c.LocalRequests += other.LocalRequests
	c.Collisions += other.Collisions
}
