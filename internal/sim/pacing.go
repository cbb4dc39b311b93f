package sim

// quantum is how many instructions a warp runs before the others get a turn.
const quantum = 1 << 17

// countingGrace lengthens the quantum in a launch that is counted. Lanes that give up
// their turn are left behind by the others, and would be counted apart where a card joins them.
const countingGrace = 1 << 23

// pollCost is how many instructions a round of a waiting loop counts as.
const pollCost = 16

// pacing tells a loop that waits from one that works.
type pacing struct {
	deadline int64  // the block's count of instructions at which the quantum ends
	paused   int64  // that count when the warp last stopped running
	polled   uint64 // a hash of what the warp has polled since it last went round a loop
	stood    look   // a hash of its registers when it last used up its quantum
}

// look is what a loop saw, and when.
type look struct {
	hash    uint64
	changes int64
}

func mix(hash, value uint64) uint64 { return (hash^hash>>29^value)*0x9E3779B97F4A7C15 | 1 }

// poll notes that the warp has read something that another thread is expected to change.
func (w *warp) poll(value uint64) { w.polled = mix(w.polled, value) }

// shouldYield is called on each way round a loop. It reports whether the loop has had its time, or has just seen the
// same as on the way before.
func (w *warp) shouldYield() bool {
	b := w.block
	if w.polled != 0 {
		before := w.now.looked
		w.now.looked, w.polled = look{w.polled, b.changes}, 0
		if w.now.looked == before {
			b.idle, w.deadline = b.idle+pollCost, b.executed+quantum
			return true
		}
	}
	if !w.hasHadItsTime() {
		return false
	}
	before := w.stood
	w.stood = look{w.hashState(), b.changes}
	if w.stood == before {
		b.idle += quantum
	} else {
		b.busy++
	}
	return true
}

// hasHadItsTime reports whether the warp's quantum has ended, and if so starts another for its other strands.
func (w *warp) hasHadItsTime() bool {
	deadline := w.deadline
	if w.block.counts != nil {
		deadline += countingGrace
	}
	if w.block.executed < deadline {
		return false
	}
	w.deadline = w.block.executed + quantum
	return true
}

// hashState hashes what the running strand's lanes hold.
func (w *warp) hashState() uint64 {
	hash := uint64(w.now.pc)
	for f := w.now.frame; f != nil; f = f.caller {
		for lane := range each(w.now.mask) {
			for slot := range f.registers {
				hash = mix(hash, f.registers[slot][lane])
			}
			for offset := int64(0); offset < f.frameBytes; offset += 8 {
				hash = mix(hash, number(f.memory.data[int64(lane)*f.frameBytes+offset:], 8))
			}
		}
	}
	return hash
}
