package sim

import "slices"

// warp is up to 32 threads. Those that are at the same instruction run it together, as a strand.
type warp struct {
	block   *block
	index   int
	threads uint32 // the lanes that it has
	live    uint32
	started bool

	now     strand   // the one that is running
	stop    int      // where another strand waits that is further ahead
	strands []strand // the others

	pacing
	warpOrder
	arrived    [barriers]uint32
	lastStores [lanes]int // the id of the instruction, if the kernel has warp operations
	spoilt     map[*instruction]*spoilage
}

// strand is lanes that are at the same instruction of the same call.
type strand struct {
	frame *frame
	pc    int // the next instruction
	mask  uint32
	state state

	barrier int
	looked  look
}

// waitsAt returns the instruction at which a strand waits.
func (s *strand) waitsAt() *instruction { return &s.frame.body[s.pc-1] }

func (s *strand) isBehind(other *strand) bool {
	return s.frame.depth > other.frame.depth || s.frame == other.frame && s.pc < other.pc
}

type state uint8

const (
	ready  state = iota
	asleep       // it has given up its turn
	atBarrier
	atCollective
)

// run runs the warp until none of its lanes can go on, and reports whether any could.
func (w *warp) run() bool {
	if !w.started {
		w.started, w.deadline = true, quantum
		first := w.enter(w.block.run.kernel.functions[0], nil, w.live)
		w.strands = append(w.strands, strand{frame: first, mask: w.live})
	}
	ran := false
	w.deadline += w.block.executed - w.paused // the other warps' time is not its own
	for w.pick() {
		ran = true
		w.execute()
		if w.now.mask != 0 {
			w.park(w.now.mask, ready)
		}
	}
	w.paused = w.block.executed
	return ran
}

// pick chooses the strand that is furthest behind, so that it catches up with the others, and joins its equals to it.
func (w *warp) pick() bool {
	var best *strand
	for i := range w.strands {
		s := &w.strands[i]
		if s.state == ready && (best == nil || s.isBehind(best)) {
			best = s
		}
	}
	if best == nil {
		return false
	}
	w.now = *best
	w.stop = len(w.now.frame.body)
	w.strands = slices.DeleteFunc(w.strands, func(s strand) bool {
		if s.state != ready || s.frame != w.now.frame {
			return false
		}
		if s.pc != w.now.pc {
			w.stop = min(w.stop, s.pc)
			return false
		}
		w.now.mask |= s.mask
		return true
	})
	return true
}

// park takes lanes off the running strand, and returns the new strand that they are.
func (w *warp) park(mask uint32, state state) *strand {
	parked := w.now
	parked.mask, parked.state = mask, state
	w.now.mask &^= mask
	w.strands = append(w.strands, parked)
	return &w.strands[len(w.strands)-1]
}

// execute runs the chosen strand until it parts, waits, changes frames or catches up with another.
func (w *warp) execute() {
	s, f, b := &w.now, w.now.frame, w.block
	counting := b.counts != nil
	for s.pc < w.stop {
		in := &f.body[s.pc]
		s.pc++
		b.executed++
		mask := s.mask
		if in.guard >= 0 {
			mask = w.guarded(in)
		}
		if counting {
			b.count(in, mask)
		}
		if mask == 0 {
			continue
		}
		r := f.operands[in.from:in.to]
		if in.compute != nil {
			if in.spoils != nil {
				w.watchIndex(in, r, mask)
			}
			if f.doubted == 0 {
				in.compute(r, mask)
			} else {
				w.computeInDoubt(in, r, mask)
			}
			continue
		}
		if f.doubted > 0 {
			w.demandKnown(in, mask)
		}
		switch {
		case in.act != nil:
			in.act(w, in, r, mask)
		case in.steer != nil:
			in.steer(w, in, r, mask)
			return
		case !w.jump(in.target, mask):
			return
		}
	}
}

// guarded returns the lanes that an instruction's guard lets through.
func (w *warp) guarded(in *instruction) uint32 {
	f := w.now.frame
	if f.doubted > 0 {
		w.demand(in, in.guard, w.now.mask, decidesBranch)
	}
	holds := whereTrue(f.operands[in.guard])
	if in.negated {
		holds = ^holds
	}
	return holds & w.now.mask
}

// jump sends lanes to an instruction, and reports whether the running strand is still whole and awake.
func (w *warp) jump(target int, mask uint32) bool {
	state := ready
	if target < w.now.pc && w.shouldYield() {
		state = asleep
	}
	if mask == w.now.mask && state == ready {
		w.now.pc = target
		return true
	}
	w.park(mask, state).pc = target
	return false
}

// exit ends threads.
func (w *warp) exit(_ *instruction, _ []*reg, mask uint32) {
	w.now.mask &^= mask
	w.live &^= mask
	for f := w.now.frame; f != nil; f = f.caller {
		w.block.vacate(f, mask)
	}
	w.block.changes++
	w.meetWaiting()
	w.block.afterExit(w)
}
