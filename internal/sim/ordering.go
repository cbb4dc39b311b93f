package sim

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/sim/order"
)

// Each block has a time, which moves on whenever some of its threads synchronise. To know a thread up to a time is to
// be after all that it did at earlier times. Barriers and __syncwarp are kept as plain times, and whatever comes
// through fences and atomics as clocks, with a key for each thread, each warp and each block.

const (
	warpKeys = MaxThreads
	blockKey = warpKeys + MaxThreads/lanes
	keyBits  = 11
)

type scope uint8

const (
	blockScope scope = iota
	deviceScope
	scopes
)

type blockOrder struct {
	born    record // the block's ordinal, as its records have it
	time    uint64
	settled uint64       // all its threads know one another up to this time
	known   *order.Clock // by all its threads

	released [scopes]*order.Clock    // by threads that had a fence before a barrier
	flags    map[uint64]*order.Clock // what has been released to the block, by address
}

type warpOrder struct {
	informed bool   // a lane knows more than the block's settled time
	settled  uint64 // all its lanes know one another up to this time
	synced   *[lanes][lanes]uint64
	known    [lanes]*order.Clock

	fences           *[scopes][lanes]fence
	unshared         [scopes]uint32 // the lanes that have had a fence since they last synchronised
	released         [scopes]*order.Clock
	storedSinceFence uint32
}

// fence is what a thread knew at its last fence. Its next atomic write releases that.
type fence struct {
	known *order.Clock
	time  uint64
}

func (b *block) key(part int) uint64 { return uint64(b.ordinal)<<keyBits | uint64(part) }

// tick moves the block's time on, and returns it.
func (b *block) tick() uint64 {
	if b.time+1 == 1<<b.run.timeBits {
		const text = "a block synchronises over %d times, which is the simulator's limit in a launch of %d blocks"
		b.run.abandon(fmt.Errorf(text, b.time, b.run.blocks))
		return b.time
	}
	b.time++
	return b.time
}

// knows reports whether a lane is after an access by more than a barrier or a whole warp's __syncwarp.
func (w *warp) knows(lane int, old record) bool {
	b := w.block
	ordinal, time := b.run.stampOf(old)
	thread := uint64(old.thread())
	inWarp := ordinal == b.ordinal && old.thread()/lanes == w.index
	if inWarp && w.synced != nil && time < w.synced[lane][thread%lanes] {
		return true
	}
	key := uint64(ordinal) << keyBits
	for _, known := range [...]*order.Clock{w.known[lane], b.known} {
		if known == nil {
			continue
		}
		if time < max(known.At(key|blockKey), known.At(key|thread), known.At(key|(warpKeys+thread/lanes))) {
			return true
		}
	}
	return false
}

// common returns what all the warp's lanes know.
func (w *warp) common() *order.Clock {
	b := w.block
	known := b.known.With(b.key(blockKey), max(1, b.settled))
	if w.settled > b.settled {
		known = known.With(b.key(warpKeys+w.index), w.settled)
	}
	return known
}

// knowledge returns what a lane knows of others.
func (w *warp) knowledge(common *order.Clock, lane int) *order.Clock {
	known := common.Join(w.known[lane])
	if w.synced == nil {
		return known
	}
	for other, time := range w.synced[lane] {
		if time > max(w.settled, w.block.settled) {
			known = known.With(w.block.key(w.thread(other)), time)
		}
	}
	return known
}

// withLanes adds some lanes to a clock, up to a time.
func (w *warp) withLanes(known *order.Clock, mask uint32, time uint64) *order.Clock {
	if mask == w.threads {
		return known.With(w.block.key(warpKeys+w.index), time)
	}
	for lane := range each(mask) {
		known = known.With(w.block.key(w.thread(lane)), time)
	}
	return known
}

// everything returns all that some lanes know and have done.
func (w *warp) everything(mask uint32) *order.Clock {
	known := w.common()
	for lane := range each(mask) {
		known = w.knowledge(known, lane)
	}
	return w.withLanes(known, mask, w.block.tick())
}

func (w *warp) learn(mask uint32, news *order.Clock) {
	if news == nil {
		return
	}
	w.informed = true
	var before, after *order.Clock = nil, news
	for lane := range each(mask) {
		if w.known[lane] != before {
			before, after = w.known[lane], news.Join(w.known[lane])
		}
		w.known[lane] = after
	}
}

// syncLanes orders some lanes' accesses, as __syncwarp does.
func (w *warp) syncLanes(mask uint32) {
	time := w.block.tick()
	w.informed = true
	var known *order.Clock
	for lane := range each(mask) {
		known = known.Join(w.known[lane])
	}
	w.learn(mask, known)
	w.shareFences(&w.released, mask)
	if mask == w.threads {
		w.settled = time
		return
	}
	if w.synced == nil {
		w.synced = new([lanes][lanes]uint64)
	}
	var times [lanes]uint64
	for lane := range each(mask) {
		for other, known := range &w.synced[lane] {
			times[other] = max(times[other], known)
		}
		times[lane] = time
	}
	for lane := range each(mask) {
		w.synced[lane] = times
	}
}

// settle orders the accesses of all the block's threads, as a barrier does.
func (b *block) settle() {
	b.settled = b.tick()
	for i := range b.warps {
		w := &b.warps[i]
		if w.fences != nil {
			w.shareFences(&w.released, allLanes)
			for scope, released := range w.released {
				b.released[scope], w.released[scope] = b.released[scope].Join(released), nil
			}
		}
		if w.informed {
			for lane, known := range &w.known {
				b.known, w.known[lane] = b.known.Join(known), nil
			}
		}
	}
	for i := range b.warps {
		b.warps[i].informed = b.known != nil
	}
}
