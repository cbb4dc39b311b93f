package sim

import "math/bits"

// checker puts the accesses of one request on record, and finds those that they race with.
type checker struct {
	w      *warp
	in     *instruction
	q      *request
	shadow *shadow
	page   *page
	locks  bool

	record     record // of lane 0
	start, end uint64 // of the page
	cells      uint64 // that one access covers

	identity      record // the bits of the block and the thread
	born, settled record // the block's records from born to born+settled are before its last barrier
	warpSettled   record // the same for the warp's, and its last __syncwarp
}

// check starts on a request. The checker is only good until the next.
func (w *warp) check(in *instruction, q *request, s *shadow) *checker {
	b := w.block
	c := &b.worker.checker
	*c = checker{
		w: w, in: in, q: q, shadow: s, locks: s.global && !b.run.serial,
		identity: b.run.blockMask | threadMask, born: b.born,
		settled: record(b.settled << timeShift), warpSettled: record(w.settled << timeShift),
	}
	c.record = b.born + record(b.time<<timeShift) | record(w.thread(0)<<threadShift)
	c.record |= record(b.run.kernel.placeOf(w.now.frame, in))
	if in.strong && in.scope == blockScope {
		c.record |= narrowBit
	}
	return c
}

func (c *checker) turnTo(offset uint64) {
	if offset-c.start >= c.end-c.start {
		c.open(offset)
	}
}

func (c *checker) open(offset uint64) {
	c.close()
	p := c.shadow.pageAt(offset)
	if c.locks {
		p.lock.Lock()
	}
	if c.in.bytes>>p.shift == 0 {
		p.refine(uint64(bits.TrailingZeros64(c.in.bytes)))
	}
	c.page, c.start, c.end, c.cells = p, p.start, p.end, c.in.bytes>>p.shift
}

func (c *checker) close() {
	if c.locks && c.page != nil {
		c.page.lock.Unlock()
	}
}

// locate returns a lane's record and its first cell.
func (c *checker) locate(lane int) (record, uint64) {
	return c.record | record(lane<<threadShift), (c.q.offsets[lane] - c.start) >> (c.page.shift % 64)
}

// plainlyBefore reports whether there is no old access, or it is the same thread's, or a barrier has come since.
func (c *checker) plainlyBefore(old, now record) bool {
	return old == 0 || old-c.born < c.settled || (old^now)&c.identity == 0
}

// before reports whether an old access happened before the present one.
func (c *checker) before(old, now record) bool {
	return c.plainlyBefore(old, now) || c.w.informed && c.isKnown(old, now)
}

func (c *checker) isKnown(old, now record) bool {
	return (old^now)&warpMask == 0 && old-c.born < c.warpSettled || c.w.knows(now.thread()%lanes, old)
}

func (w *warp) checkReads(in *instruction, q *request, s *shadow) {
	c := w.check(in, q, s)
	for rest := q.mask; rest != 0; rest &= rest - 1 {
		lane := firstOf(rest)
		c.turnTo(q.offsets[lane])
		if in.strong || in.volatile || in.tolerant {
			c.noteStrong(lane, strongReads, false)
			continue
		}
		p := c.page
		pairs := p.pairs(reads)
		now, first := c.locate(lane)
		for cell := first; cell < first+c.cells; cell++ {
			if cell < uint64(len(p.writes)) && !c.plainlyBefore(p.writes[cell], now) {
				c.againstWrite(p.writes[cell], now)
			}
			if len(p.others[atomics])+len(p.others[reductions]) > 0 {
				c.against(atomics, cell, now, Race)
				c.against(reductions, cell, now, Race)
			}
			if pair := &pairs[cell]; c.plainlyBefore(pair[0], now) {
				pair[0] = now
			} else {
				c.remember(pair, now)
			}
		}
	}
	c.close()
}

func (p *page) pairs(class class) [][2]record {
	if len(p.others[class]) == 0 {
		p.others[class] = blank(p.others[class], p.cells())
	}
	return p.others[class]
}

// remember keeps the two accesses that are furthest apart: in different blocks, or else warps, or else lanes.
// Whatever races with a third across barriers and __syncwarp then races with one of these.
func (c *checker) remember(pair *[2]record, now record) {
	switch {
	case c.before(pair[0], now):
		pair[0] = now
	case (pair[0]^now)&c.identity > (pair[0]^pair[1])&c.identity || c.before(pair[1], now):
		pair[1] = now
	}
}

func (c *checker) noteWrite(lane int, changed bool) {
	p := c.page
	if len(p.writes) == 0 {
		p.writes = blank(p.writes, p.cells())
	}
	now, first := c.locate(lane)
	for cell := first; cell < first+c.cells; cell++ {
		// Storing what another thread has stored changes nothing for anybody who was ordered after that one.
		kind := Race
		if old := p.writes[cell]; !c.before(old, now) {
			if !changed {
				kind = SameValue
				c.w.block.noteCowriters(c.q.addresses[lane], old, now)
			}
			c.conflict(kind, old, now, Write)
		}
		for class := range classes {
			if len(p.others[class]) > 0 && (kind == Race || class >= atomics || c.locks) {
				c.against(class, cell, now, kind)
			}
		}
		p.writes[cell] = now
	}
}

// noteStrong notes an atomic access. One that supersedes has seen the earlier atomics, so that whatever follows it
// follows them.
func (c *checker) noteStrong(lane int, class class, supersedes bool) {
	p := c.page
	pairs := p.pairs(class)
	now, first := c.locate(lane)
	for cell := first; cell < first+c.cells; cell++ {
		if len(p.writes) > 0 && !c.plainlyBefore(p.writes[cell], now) {
			c.againstWrite(p.writes[cell], now)
		}
		if class != strongReads {
			c.against(reads, cell, now, Race)
			c.againstStrong(strongReads, cell, now)
		}
		if class != reductions {
			c.against(reductions, cell, now, Race)
		}
		c.againstStrong(atomics, cell, now)
		if supersedes {
			pairs[cell] = [2]record{}
		}
		c.remember(&pairs[cell], now)
	}
}

func (c *checker) againstWrite(old, now record) {
	address := c.q.addresses[now.thread()%lanes]
	if !c.before(old, now) && (c.in.action != Read || !c.w.block.isCowriter(address, old, now)) {
		c.conflict(Race, old, now, Write)
	}
}

var actionOf = [classes]Action{reads: Read, strongReads: Read, atomics: Atomic, reductions: Atomic}

func (c *checker) against(class class, cell uint64, now record, kind Kind) {
	if len(c.page.others[class]) == 0 {
		return
	}
	for _, old := range c.page.others[class][cell] {
		switch {
		case class == reductions && old != 0:
			c.w.block.run.needSerial()
		case c.before(old, now):
		case kind == SameValue && class < atomics:
			c.crosses(old, now)
		default:
			c.conflict(Race, old, now, actionOf[class])
		}
	}
}

// againstStrong finds the atomic accesses that race with another: those of other blocks, if either has a block's scope.
func (c *checker) againstStrong(class class, cell uint64, now record) {
	if len(c.page.others[class]) == 0 {
		return
	}
	for _, old := range c.page.others[class][cell] {
		if old != 0 && c.crosses(old, now) && (old|now)&narrowBit != 0 && !c.before(old, now) {
			t := c.conflict(Race, old, now, actionOf[class])
			t.Detail = "an atomic whose scope is its block meets another block's"
		}
	}
}

// crosses reports whether two conflicting accesses are of different blocks, which must then run in order.
func (c *checker) crosses(old, now record) bool {
	run := c.w.block.run
	if (old^now)&run.blockMask == 0 {
		return false
	}
	run.needSerial()
	return true
}

func (c *checker) conflict(kind Kind, old, now record, action Action) *tally {
	c.crosses(old, now)
	lane := now.thread() % lanes
	return c.w.reportAccess(kind, c.in, lane, c.q.region.Memory, c.q.offsetOf(lane), &earlier{old, action})
}
