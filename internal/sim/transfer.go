package sim

import "encoding/binary"

func (w *warp) load(in *instruction, r []*reg, mask uint32) {
	results := r[:in.results]
	q := w.request(in, r[in.results], mask)
	for w.next(in, q, results) {
		if s := w.shadowOf(&q.region, Read); s != nil && !in.checkedLater {
			w.checkReads(in, q, s)
		}
		var unwritten uint64
		for i, result := range results {
			unwritten |= q.read(result, uint64(i)*in.element, in.element)
			if in.signed {
				extendSign(result, q.mask, in.element)
			}
		}
		if unwritten != 0 {
			w.doubtLoaded(in, q)
		}
		if in.polls {
			w.notePoll(in, q, results[0])
		}
	}
}

// read reads a number for each lane. It returns 0 if all their bytes had been written.
func (q *request) read(result *reg, skip, size uint64) (unwritten uint64) {
	data, written := q.region.bytes.data, q.region.bytes.written
	if size == 4 && q.mask == allLanes {
		for lane := range result {
			offset := q.offsets[lane] + skip
			result[lane] = uint64(binary.LittleEndian.Uint32(data[offset : offset+4]))
			unwritten |= ^written[offset/64] >> (offset % 64)
		}
		return unwritten & 15
	}
	for rest := q.mask; rest != 0; rest &= rest - 1 {
		lane := firstOf(rest)
		offset := q.offsets[lane] + skip
		result[lane] = number(data[offset:], size)
		unwritten |= ^written[offset/64] >> (offset % 64)
	}
	return unwritten & ones(size)
}

func extendSign(r *reg, mask uint32, size uint64) {
	spare := (64 - 8*size) % 64
	for lane := range each(mask) {
		r[lane] = uint64(int64(r[lane]<<spare) >> spare)
	}
}

// notePoll takes note of a load that may be how its thread waits for another.
func (w *warp) notePoll(in *instruction, q *request, values *reg) {
	w.block.pollsGlobal = w.block.pollsGlobal || q.region.Space == Global
	for lane := range each(q.mask) {
		w.poll(q.addresses[lane] ^ values[lane]<<1)
		if in.strong || in.volatile {
			w.acquire(in, q, lane)
		}
	}
}

func (w *warp) store(in *instruction, r []*reg, mask uint32) {
	values := r[1:]
	q := w.request(in, r[0], mask)
	for w.next(in, q, nil) {
		if q.region.Space == Private {
			for lane := range each(q.mask) {
				w.write(in, q, lane, values)
			}
			continue
		}
		s := w.shadowOf(&q.region, Write)
		if s == nil {
			continue
		}
		c := w.check(in, q, s)
		for rest := q.mask; rest != 0; rest &= rest - 1 {
			lane := firstOf(rest)
			c.turnTo(q.offsets[lane])
			c.page.save(s)
			changed := w.write(in, q, lane, values)
			w.block.changes += int64(truth(changed))
			switch {
			case in.strong || in.volatile && w.hasFenced(lane):
				c.noteStrong(lane, atomics, false)
				w.release(in, q, lane)
			case in.tolerant && q.region.Space == Shared:
				c.noteStrong(lane, atomics, false)
			default:
				c.noteWrite(lane, changed)
				w.storedSinceFence |= 1 << lane
			}
		}
		c.close()
		w.noteStore(in, q.mask)
	}
}

// write stores one lane's numbers, and reports whether that changed any.
func (w *warp) write(in *instruction, q *request, lane int, values []*reg) bool {
	m, offset := q.region.bytes, q.offsets[lane]
	var differences uint64
	for i, value := range values {
		data := m.data[offset+uint64(i)*in.element:]
		differences |= number(data, in.element) ^ value[lane]
		putNumber(data, in.element, value[lane])
	}
	if w.now.frame.doubted == 0 {
		m.markAligned(offset, in.bytes)
	} else {
		w.markInDoubt(in, q, lane)
	}
	return differences&ones(8*in.element) != 0
}

func (w *warp) noteStore(in *instruction, mask uint32) {
	if w.block.run.kernel.hasCollectives {
		for lane := range each(mask) {
			w.lastStores[lane] = in.id
		}
	}
}

// reduction is an atomic whose result is not used. While blocks run side by side these wait until their block's turn
// comes, because a sum of floats depends on its order.
type reduction struct {
	in     *instruction
	memory *memory
	at     uint64
	b, c   uint64
}

// maxReductions is how many may wait in one block.
const maxReductions = 1 << 20

func (r reduction) apply() {
	data := r.memory.data[r.at:]
	putNumber(data, r.in.bytes, r.in.update(number(data, r.in.bytes), r.b, r.c))
}

func (w *warp) atomic(in *instruction, r []*reg, mask uint32) {
	results, sources := r[:in.results], r[in.results:]
	q := w.request(in, sources[0], mask)
	for w.next(in, q, results) {
		s := w.shadowOf(&q.region, Atomic)
		if s == nil && q.region.Space != Private {
			continue
		}
		if s == nil {
			for lane := range each(q.mask) {
				w.update(in, q, lane, r)
			}
			continue
		}
		b := w.block
		waits := !b.run.serial && q.region.Space == Global && len(results) == 0 && in.scope == deviceScope
		c := w.check(in, q, s)
		for lane := range each(q.mask) {
			offset := q.offsets[lane]
			c.turnTo(offset)
			c.page.save(s)
			if waits && q.region.bytes.unwrittenIn(offset, in.bytes) == 0 {
				c.noteStrong(lane, reductions, false)
				later := reduction{in, q.region.bytes, offset, sources[1][lane], sources[2][lane]}
				b.reductions = append(b.reductions, later)
				b.changes++
				w.release(in, q, lane)
				continue
			}
			c.noteStrong(lane, atomics, len(results) > 0)
			w.update(in, q, lane, r)
			if len(results) > 0 || in.acquires {
				w.acquire(in, q, lane)
			}
			w.release(in, q, lane)
		}
		c.close()
		b.pollsGlobal = b.pollsGlobal || q.region.Space == Global && len(results) > 0
		w.noteStore(in, q.mask)
		if len(b.reductions) > maxReductions {
			b.reductions = b.reductions[:0]
			b.run.needSerial()
		}
	}
}

// update does one lane's atomic operation.
func (w *warp) update(in *instruction, q *request, lane int, r []*reg) {
	m, offset := q.region.bytes, q.offsets[lane]
	update := in.update
	if q.region.Space == Shared {
		update = in.sharedUpdate
	}
	old := number(m.data[offset:], in.bytes)
	updated := update(old, r[in.results+1][lane], r[in.results+2][lane]) & ones(8*in.bytes)
	putNumber(m.data[offset:], in.bytes, updated)
	w.block.changes += int64(truth(updated != old))
	if in.results > 0 {
		r[0][lane] = old
		w.poll(q.addresses[lane] ^ old<<1)
	}
	if m.unwrittenIn(offset, in.bytes) != 0 {
		w.doubtUpdated(in, q, lane)
	}
}
