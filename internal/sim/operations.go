package sim

// peers returns the lanes that a lane meets.
func (m *meeting) peers(lane int) uint32 { return uint32(m.members[lane])&m.mask | 1<<lane }

// groups calls do for each set of lanes that meet one another.
func (m *meeting) groups(do func(group uint32)) {
	for rest := m.mask; rest != 0; {
		group := m.peers(firstOf(rest)) & rest
		rest &^= group
		do(group)
	}
}

func syncWarp(w *warp, m *meeting) { m.groups(w.syncLanes) }

func shuffle(mode string) operation {
	if mode == "" {
		return nil
	}
	return func(_ *warp, m *meeting) {
		for lane := range each(m.mask) {
			b, c := int(m.sources[1][lane]%lanes), m.sources[2][lane]
			segment := int(c >> 8 % lanes)
			first := lane & segment
			limit := first | int(c%lanes)&^segment
			from := first | b&^segment
			switch mode {
			case "up":
				from = lane - b
			case "down":
				from = lane + b
			case "bfly":
				from = lane ^ b
			}
			inRange := from <= limit
			if mode == "up" {
				inRange = from >= limit
			}
			if !inRange {
				from = lane
			}
			m.from[lane] = from
			m.results[0][lane] = lowHalf(m.sources[0][from]) * uint64(m.peers(lane)>>from&1)
			m.results[1][lane] = truth(inRange)
		}
	}
}

func vote(mode string) operation {
	result := map[string]func(ayes, group uint32) uint64{
		"all":    func(ayes, group uint32) uint64 { return truth(ayes == group) },
		"any":    func(ayes, _ uint32) uint64 { return truth(ayes != 0) },
		"uni":    func(ayes, group uint32) uint64 { return truth(ayes == 0 || ayes == group) },
		"ballot": func(ayes, _ uint32) uint64 { return uint64(ayes) },
	}[mode]
	if result == nil {
		return nil
	}
	return func(_ *warp, m *meeting) {
		ayes := whereTrue(&m.sources[0])
		m.groups(func(group uint32) { set(&m.results[0], group, result(ayes&group, group)) })
	}
}

func match(all, wide bool) operation {
	return func(_ *warp, m *meeting) {
		values := &m.sources[0]
		for lane := range values {
			values[lane] &= ones(32 << truth(wide))
		}
		for lane := range each(m.mask) {
			equal := whereEqual(values, m.peers(lane), values[lane])
			if all && equal != m.peers(lane) {
				equal = 0
			}
			m.results[0][lane], m.results[1][lane] = uint64(equal), truth(equal != 0)
		}
	}
}

func redux(name string, signed bool) operation {
	bias := uint32(truth(signed)) << 31 // puts signed numbers in the order of unsigned ones
	combine := map[string]func(a, b uint32) uint32{
		"add": func(a, b uint32) uint32 { return a + b },
		"min": func(a, b uint32) uint32 { return min(a^bias, b^bias) ^ bias },
		"max": func(a, b uint32) uint32 { return max(a^bias, b^bias) ^ bias },
		"and": func(a, b uint32) uint32 { return a & b },
		"or":  func(a, b uint32) uint32 { return a | b },
		"xor": func(a, b uint32) uint32 { return a ^ b },
	}[name]
	if combine == nil {
		return nil
	}
	return func(_ *warp, m *meeting) {
		m.groups(func(group uint32) {
			total := uint32(m.sources[0][firstOf(group)])
			for lane := range each(group & (group - 1)) {
				total = combine(total, uint32(m.sources[0][lane]))
			}
			set(&m.results[0], group, uint64(total))
		})
	}
}
