package sim

// quantum is how many times a warp goes round its loops before the others get a turn.
const quantum = 1 << 14

// pacing tells a loop that waits from one that works.
type pacing struct {
	rounds int
	polled uint64 // a hash of what the warp has polled since it last went round a loop
	stood  look   // a hash of its registers when it last used up its quantum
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
			b.idle++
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

// hasHadItsTime counts a way round a loop, or a call, and reports whether that ends the warp's quantum.
func (w *warp) hasHadItsTime() bool {
	w.rounds++
	return w.rounds%quantum == 0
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
