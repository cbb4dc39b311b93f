package sim

// cowriters are a block's threads that have stored the same value at an address. Each may read it back.
type cowriters struct {
	last    record
	threads [MaxThreads / lanes]uint32
}

const maxCowritten = 1 << 12 // addresses in a block

func (b *block) noteCowriters(address uint64, old, now record) {
	c := b.cowriters[address]
	if c == nil && len(b.cowriters) == maxCowritten {
		return
	}
	if c == nil || c.last != old && c.last != now {
		c = &cowriters{}
		b.cowriters[address] = c
	}
	c.last = now
	for _, r := range []record{old, now} {
		if (r^now)&b.run.blockMask == 0 {
			c.threads[r.thread()/lanes] |= 1 << (r.thread() % lanes)
		}
	}
}

func (b *block) isCowriter(address uint64, write, read record) bool {
	c := b.cowriters[address]
	return c != nil && c.last == write && c.threads[read.thread()/lanes]>>(read.thread()%lanes)&1 != 0
}
