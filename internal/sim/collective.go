package sim

import (
	"fmt"
	"math/bits"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// meeting is a warp operation among lanes, which need not be at the same instruction.
type meeting struct {
	mask    uint32
	members reg // whom each lane names
	sources [3]reg
	results [2]reg

	doubted uint32 // the lanes whose first source is in doubt
	doubts  [lanes]doubt
	from    [lanes]int // for a shuffle: the lane that each one reads
}

// operation works out a meeting's results.
type operation func(w *warp, m *meeting)

func (d *decoder) collective() {
	in := instruction{steer: (*warp).join, joins: true, decides: decidesBranch}
	types := []ptx.Type{ptx.B32}
	switch d.in.Opcode {
	case "activemask":
		d.form(1, "b32")
		d.emit(instruction{act: func(_ *warp, _ *instruction, r []*reg, mask uint32) { set(r[0], mask, uint64(mask)) }},
			d.oneResult())
		return
	case "shfl":
		d.form(-1, "sync up down bfly idx b32")
		in.operation, types = shuffle(d.choice("up", "down", "bfly", "idx")), []ptx.Type{ptx.B32, ptx.B32, ptx.B32}
	case "vote":
		d.form(-1, "sync all any uni ballot pred b32")
		in.operation, types = vote(d.choice("all", "any", "uni", "ballot")), []ptx.Type{ptx.Pred}
	case "match":
		d.form(3, "sync all any b32 b64")
		in.operation, types = match(d.in.Has("all"), d.in.Has("b64")), d.in.Types()
	case "redux":
		d.form(3, "sync add min max and or xor u32 s32 b32")
		in.operation = redux(d.choice("add", "min", "max", "and", "or", "xor"), d.in.Has("s32"))
	default:
		d.form(1, "warp sync")
		in.operation, types = syncWarp, nil
	}
	operands := d.in.Operands
	var results, sources []operand
	if d.in.Opcode != "bar" && len(operands) > 0 {
		results, operands = d.results(operands[0]), operands[1:]
	}
	wanted := len(types) + int(truth(d.in.Has("sync")))
	if in.operation == nil || len(results) > 2 || len(types) > 3 || len(operands) != wanted {
		d.refuse()
		return
	}
	var members operand
	if d.in.Has("sync") {
		members = d.source(operands[len(types)], ptx.B32)
	} else {
		members = d.fetched(func(w *warp) uint64 { return uint64(w.now.mask) })
	}
	for i, t := range types {
		sources = append(sources, d.source(operands[i], t))
	}
	d.hasCollectives = true
	in.decisive, in.name = 1, d.in.Name()
	d.emit(in, results, append([]operand{members}, sources...)...)
}

// join has lanes wait at a warp operation until all that they name are at one of the same kind.
func (w *warp) join(_ *instruction, _ []*reg, mask uint32) {
	w.park(mask, atCollective)
	w.meetWaiting()
}

func (w *warp) meetWaiting() {
	for i := 0; i < len(w.strands); i++ {
		if s := &w.strands[i]; s.state == atCollective {
			in := s.waitsAt()
			m := w.gather(in.name)
			m.mask = w.complete(m)
			if m.mask != 0 {
				w.meet(in, m)
			}
		}
	}
}

// gather returns a meeting of all the lanes that wait at one kind of operation.
func (w *warp) gather(name string) *meeting {
	m := &w.block.worker.meeting
	m.mask, m.doubted = 0, 0
	for _, s := range w.strands {
		if s.state != atCollective || s.waitsAt().name != name {
			continue
		}
		in := s.waitsAt()
		sources := s.frame.operands[in.from+in.results : in.to]
		for lane := range each(s.mask) {
			m.members[lane] = lowHalf(sources[0][lane])
		}
		for i, source := range sources[1:] {
			move([]*reg{&m.sources[i], source}, s.mask)
		}
		m.mask |= s.mask
		if s.frame.doubted > 0 {
			m.gatherDoubts(s.frame, in, s.mask)
		}
	}
	return m
}

// complete returns the lanes of a meeting for which everybody has come who still can.
func (w *warp) complete(m *meeting) uint32 {
	var complete uint32
	for rest := m.mask; rest != 0; {
		members := m.members[firstOf(rest)]
		same := whereEqual(&m.members, rest, members)
		rest &^= same
		complete |= same &^ uint32(members) // these cannot meet anybody
		if uint32(members)&w.live&^same == 0 {
			complete |= same
		}
	}
	return complete
}

// meet does an operation, and lets its lanes go on.
func (w *warp) meet(kind *instruction, m *meeting) {
	kind.operation(w, m)
	for i := 0; i < len(w.strands); i++ {
		s := w.strands[i]
		met := s.mask & m.mask
		if met == 0 {
			continue
		}
		in := s.waitsAt()
		w.checkMembers(s.frame, in, m, met)
		for j := range in.results {
			move([]*reg{s.frame.operands[in.from+j], &m.results[j]}, met)
		}
		w.doubtMet(s.frame, in, m, met)
		w.strands[i].mask, w.strands[i].state = met, ready
		if met != s.mask {
			s.mask &^= met
			w.strands = append(w.strands, s)
		}
	}
}

// checkMembers reports lanes that do not name themselves, and those that name lanes that have ended. The latter is
// allowed, so it is only a failure if those went round the operation and on with their work.
func (w *warp) checkMembers(f *frame, in *instruction, m *meeting, mask uint32) {
	ended := w.threads &^ w.live
	for lane := range each(mask) {
		members := uint32(m.members[lane])
		if members>>lane&1 == 0 {
			detail := fmt.Sprintf("the mask %#08x leaves out the lane itself, %d", members, lane)
			w.report(DivergentWarp, f, in, lane, false, detail)
		}
		if members&ended == 0 || w.block.failed || lane != firstOf(mask&members) {
			continue
		}
		worked := false
		for absent := range each(members & ended) {
			worked = worked || w.lastStores[absent] > in.loopEnd && w.lastStores[absent] <= f.body[len(f.body)-1].id
		}
		const detail = "the mask %#08x names %d lanes that end without reaching it"
		w.report(DivergentWarp, f, in, lane, !worked, fmt.Sprintf(detail, members, bits.OnesCount32(members&ended)))
	}
}

// forceMeeting reports a warp operation that can never be complete and does it without the missing lanes, if there is
// one.
func (w *warp) forceMeeting() bool {
	for _, s := range w.strands {
		if s.state != atCollective {
			continue
		}
		in, lane := s.waitsAt(), firstOf(s.mask)
		m := w.gather(in.name)
		members := m.members[lane]
		m.mask = whereEqual(&m.members, m.mask, members)
		if !w.block.failed {
			const detail = "the mask %#08x names %d lanes that wait elsewhere, or with another mask, and never reach it"
			missing := bits.OnesCount32(uint32(members) & w.live &^ m.mask)
			w.report(DivergentWarp, s.frame, in, lane, false, fmt.Sprintf(detail, members, missing))
		}
		w.meet(in, m)
		return true
	}
	return false
}
