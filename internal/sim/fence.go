package sim

import "github.com/twinbench/twinbench/internal/sim/order"

func (d *decoder) scope() scope {
	if d.in.Has("cta") {
		return blockScope
	}
	return deviceScope
}

func (d *decoder) fence() {
	d.form(0, "cta gl gpu sys sc acq_rel acquire release")
	in := instruction{act: (*warp).fence}
	in.scope, in.releases = d.scope(), !d.in.Has("acquire")
	d.emit(in, nil)
}

// fence readies a release. It has nothing to acquire, because every atomic read does that by itself: programs count on
// it, CUDA's own example of a reduction among them.
func (w *warp) fence(in *instruction, _ []*reg, mask uint32) {
	w.poll(uint64(in.id))
	if !in.releases {
		return
	}
	if w.fences == nil {
		w.fences = new([scopes][lanes]fence)
	}
	common, time := w.common(), w.block.tick()
	var made fence
	var own *order.Clock
	for lane := range each(mask) {
		if made.known == nil || w.known[lane] != own || w.synced != nil {
			made, own = fence{w.knowledge(common, lane), time}, w.known[lane]
		}
		for scope := range in.scope + 1 {
			w.fences[scope][lane] = made
			w.unshared[scope] |= 1 << lane
		}
	}
	w.storedSinceFence &^= mask
}

// shareFences lets other threads release what some lanes have fenced, because these now synchronise with them.
func (w *warp) shareFences(released *[scopes]*order.Clock, mask uint32) {
	for scope := range scopes {
		for rest := w.unshared[scope] & mask; rest != 0; {
			made := w.fences[scope][firstOf(rest)]
			var same uint32
			for lane := range each(rest) {
				same |= uint32(truth(w.fences[scope][lane] == made)) << lane
			}
			released[scope] = w.withLanes(released[scope].Join(made.known), same, made.time)
			rest &^= same
		}
		w.unshared[scope] &^= mask
	}
}

// hasFenced reports whether a lane has anything to release.
func (w *warp) hasFenced(lane int) bool {
	return w.fences != nil && w.fences[blockScope][lane].known != nil ||
		w.released[blockScope] != nil || w.block.released[blockScope] != nil
}

// release leaves what a lane has fenced at the address of its atomic write.
func (w *warp) release(in *instruction, q *request, lane int) {
	if !in.releases && !w.hasFenced(lane) {
		return
	}
	b, address := w.block, q.addresses[lane]
	b.flags[address] = w.toRelease(in, lane, blockScope).Join(b.flags[address])
	if in.scope == blockScope || q.region.Space != Global {
		return
	}
	released := w.toRelease(in, lane, deviceScope)
	switch {
	case released == nil:
	case b.run.serial:
		b.run.flags[address] = released.Join(b.run.flags[address])
	default:
		b.run.needSerial()
	}
}

func (w *warp) toRelease(in *instruction, lane int, scope scope) *order.Clock {
	if in.releases {
		return w.everything(1 << lane)
	}
	var own fence
	if w.fences != nil {
		own = w.fences[scope][lane]
	}
	released := own.known.Join(w.released[scope]).Join(w.block.released[scope])
	if released == nil {
		return nil
	}
	if w.storedSinceFence>>lane&1 == 0 { // so the release itself can be included
		own.time = w.block.tick()
	}
	return released.With(w.block.key(w.thread(lane)), own.time)
}

// acquire teaches a lane what has been released at the address of its atomic read.
func (w *warp) acquire(in *instruction, q *request, lane int) {
	b, address := w.block, q.addresses[lane]
	if len(b.flags) > 0 {
		w.learn(1<<lane, b.flags[address])
	}
	if len(b.run.flags) > 0 && in.scope == deviceScope {
		w.learn(1<<lane, b.run.flags[address])
	}
}
