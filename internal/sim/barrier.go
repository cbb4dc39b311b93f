package sim

import (
	"fmt"
	"math/bits"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/order"
)

const barriers = 16

// barrier is the state of one of a block's barriers, from its first arrival to its release.
type barrier struct {
	first *instruction // nil while nobody has arrived
	site  Site
	count int // the warps that it waits for, or 0 for all

	warps          uint32 // all of whose lanes have arrived
	threads, votes int
	known          *order.Clock // what those that have arrived hand on, if it is not the whole block's
}

func (d *decoder) barrier() {
	if d.in.Has("warp") {
		d.collective()
		return
	}
	d.form(-1, "cta sync arrive red aligned popc and or u32 pred")
	operands := d.in.Operands
	var results []operand
	vote, count := d.constant(0), d.constant(0)
	if d.in.Has("red") && len(operands) >= 3 {
		results, vote = d.oneResult(), d.source(operands[len(operands)-1], ptx.Pred)
		operands = operands[1 : len(operands)-1]
	}
	if len(operands) == 0 || len(operands) > 2 || d.in.Has("red") && results == nil {
		d.refuse()
		return
	}
	if len(operands) == 2 {
		count = d.source(operands[1], ptx.U32)
	}
	in := instruction{steer: (*warp).arrive, decisive: 3, decides: decidesBranch}
	in.releases = d.in.Has("arrive")
	d.emit(in, results, d.source(operands[0], ptx.U32), count, vote)
}

func (w *warp) arrive(in *instruction, r []*reg, mask uint32) {
	b, lane := w.block, firstOf(mask)
	id := int(r[in.results][lane] % barriers)
	bar := &b.barriers[id]
	if bar.first == nil {
		bar.first, bar.site = in, w.site(w.now.frame, in, lane)
		bar.count = int(lowHalf(r[in.results+1][lane])+lanes-1) / lanes
	}
	if in != bar.first && bar.count == 0 && id == 0 && b.run.kernel.differ(in, bar.first) && !b.failed {
		w.reportBarrier(bar, w.now.frame, in, lane, "threads of one block wait at different barriers")
	}
	bar.threads += bits.OnesCount32(mask)
	if in.results > 0 {
		bar.votes += bits.OnesCount32(whereTrue(r[in.results+2]) & mask)
	}
	if bar.count > 0 && (bar.count != len(b.warps) || in.releases) {
		bar.known = bar.known.Join(w.everything(mask))
	}
	if !in.releases {
		w.park(mask, atBarrier).barrier = id
	}
	w.arrived[id] |= mask
	b.review(w, id)
}

// differ reports whether two barriers that every thread must reach together are apart in the source too.
// A compiler may make two of one.
func (k *Kernel) differ(a, b *instruction) bool {
	for _, in := range []*ptx.Instruction{a.source, b.source} {
		if in.Opcode == "barrier" && !in.Has("aligned") {
			return false
		}
	}
	p, q := a.source.Source, b.source.Source
	for range longestInlining {
		if p == nil || q == nil || p.Line != q.Line || p.Column != q.Column || p.File != q.File {
			break
		}
		p, q = p.InlinedAt, q.InlinedAt
	}
	return p != q || a.source.Source == nil
}

// review releases a barrier if a warp was the last that it waited for.
func (b *block) review(w *warp, id int) {
	bar := &b.barriers[id]
	if w.arrived[id] != 0 && w.live&^w.arrived[id] == 0 {
		bar.warps |= 1 << w.index
	}
	if bar.count > 0 && bits.OnesCount32(bar.warps) < bar.count || bar.count == 0 && b.liveWarps&^bar.warps != 0 {
		return
	}
	if missing := b.run.threads - bar.threads; bar.count == 0 && missing > 0 && !b.failed {
		detail := fmt.Sprintf("%d of the block's %d threads end without reaching it", missing, b.run.threads)
		b.reportAt(DivergentBarrier, bar.site, nil, false, detail)
	}
	b.release(id)
}

func (b *block) afterExit(w *warp) {
	if w.live == 0 {
		b.liveWarps &^= 1 << w.index
	}
	for id := range b.barriers {
		if b.barriers[id].first != nil {
			b.review(w, id)
		}
	}
}

// release lets go the warps that have arrived at a barrier.
func (b *block) release(id int) {
	bar := &b.barriers[id]
	known := bar.known
	if bar.count == len(b.warps) && known != nil { // those that wait have not added theirs
		for index := range each(bar.warps) {
			known = known.Join(b.warps[index].everything(b.warps[index].waitingAt(id)))
		}
	}
	if known == nil {
		b.settle()
	}
	stragglers := 0
	for i := range b.warps {
		w := &b.warps[i]
		if bar.warps>>i&1 == 0 {
			stragglers += bits.OnesCount32(w.arrived[id])
			continue
		}
		w.arrived[id] = 0
		for j := range w.strands {
			if s := &w.strands[j]; s.state == atBarrier && s.barrier == id {
				s.state = ready
				bar.tell(s)
				w.learn(s.mask, known)
			}
		}
	}
	bar.warps, bar.threads, bar.votes = 0, stragglers, 0
	if stragglers == 0 {
		*bar = barrier{}
	}
}

func (w *warp) waitingAt(id int) uint32 {
	var mask uint32
	for _, s := range w.strands {
		if s.state == atBarrier && s.barrier == id {
			mask |= s.mask
		}
	}
	return mask
}

// tell gives a strand the result of the barrier's reduction, if it asks for one.
func (bar *barrier) tell(s *strand) {
	in := s.waitsAt()
	if in.results == 0 {
		return
	}
	result := uint64(bar.votes)
	switch {
	case in.source.Has("and"):
		result = truth(bar.votes == bar.threads)
	case in.source.Has("or"):
		result = truth(bar.votes > 0)
	}
	set(s.frame.operands[in.from], s.mask, result)
}

func (w *warp) reportBarrier(bar *barrier, f *frame, in *instruction, lane int, detail string) {
	other := bar.site
	w.block.reportAt(DivergentBarrier, w.site(f, in, lane), &other, false, detail)
}

// unstick is for a block whose threads all wait for one another. It reports that, and lets some go on.
func (b *block) unstick() {
	for i := range b.warps {
		if b.warps[i].forceMeeting() {
			return
		}
	}
	for id := range b.barriers {
		bar := &b.barriers[id]
		if bar.first == nil {
			continue
		}
		if !b.failed {
			const detail = "%d threads reach barrier %d, and the others that it waits for never do"
			b.reportAt(Deadlock, bar.site, nil, false, fmt.Sprintf(detail, bar.threads, id))
		}
		bar.warps = allLanes >> (lanes - len(b.warps))
		b.release(id)
	}
	b.failed = true
}
