package sim

import (
	"cmp"
	"math/bits"
	"slices"
)

// subject is what the occurrences of one finding have in common.
type subject struct {
	kind       Kind
	note       bool
	at, other  touch
	space      Space
	name       string
	allocation *Allocation
}

type touch struct {
	place  placeID
	action Action
}

// tally is a finding so far.
type tally struct {
	Finding
	subject subject
	seen    map[int64]uint64 // a bit for each offset
}

// ledger has the findings of a block or of a launch, in the order in which they came.
type ledger struct {
	tallies   []*tally
	bySubject map[subject]*tally
	omitted   map[subject]bool
	suspects  []Cause
}

// maxTallies is how many findings a ledger follows. It is over MaxFindings, so that notes do not crowd out failures.
const maxTallies = 10 * MaxFindings

// count counts an occurrence. The caller describes the first.
func (l *ledger) count(s subject) *tally {
	var t *tally
	if n := len(l.tallies); n > 0 && l.tallies[n-1].subject == s {
		t = l.tallies[n-1]
	} else {
		t = l.bySubject[s]
	}
	if t == nil {
		t = &tally{Finding: Finding{Kind: s.kind, Note: s.note}, subject: s}
		l.adopt(t)
	}
	t.Count++
	return t
}

func (l *ledger) adopt(t *tally) {
	if l.bySubject == nil {
		l.bySubject, l.omitted = map[subject]*tally{}, map[subject]bool{}
	}
	if len(l.tallies) == maxTallies {
		l.omitted[t.subject] = true
		return
	}
	l.bySubject[t.subject] = t
	l.tallies = append(l.tallies, t)
}

func (t *tally) include(offset int64) {
	if t.seen == nil {
		t.seen, t.Offset, t.Lowest, t.Highest = map[int64]uint64{}, offset, offset, offset
	}
	t.Lowest, t.Highest = min(t.Lowest, offset), max(t.Highest, offset)
	t.see(offset>>6, 1<<(offset&63))
}

func (t *tally) see(word int64, offsets uint64) {
	if t.Offsets == MaxOffsets {
		return
	}
	if unseen := offsets &^ t.seen[word]; unseen != 0 {
		t.seen[word] |= unseen
		t.Offsets = min(MaxOffsets, t.Offsets+int64(bits.OnesCount64(unseen)))
	}
}

func (l *ledger) suspect(cause Cause) {
	same := func(c Cause) bool { return c.Kind == cause.Kind && c.At.Place == cause.At.Place }
	if len(l.suspects) < MaxFindings && !slices.ContainsFunc(l.suspects, same) {
		l.suspects = append(l.suspects, cause)
	}
}

// absorb adds a later ledger.
func (l *ledger) absorb(later *ledger) {
	for _, other := range later.tallies {
		t := l.bySubject[other.subject]
		if t == nil {
			l.adopt(other)
			continue
		}
		t.Count += other.Count
		t.Lowest, t.Highest = min(t.Lowest, other.Lowest), max(t.Highest, other.Highest)
		t.Cause = cmp.Or(t.Cause, other.Cause)
		for word, offsets := range other.seen {
			t.see(word, offsets)
		}
	}
	for s := range later.omitted {
		if l.bySubject[s] == nil {
			l.omitted[s] = true
		}
	}
	for _, cause := range later.suspects {
		l.suspect(cause)
	}
}

func (l *ledger) findings() (findings []Finding, omitted int) {
	for _, t := range l.tallies {
		findings = append(findings, t.Finding)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(truth(a.Note), truth(b.Note)) })
	kept := min(len(findings), MaxFindings)
	return findings[:kept], len(findings) - kept + len(l.omitted)
}

func (r *run) site(place placeID, block Dim3, thread int, action Action) Site {
	return Site{Place: r.kernel.places.all[place], Block: block, Thread: r.Block.at(int64(thread)), Action: action}
}

func (w *warp) site(f *frame, in *instruction, lane int) Site {
	run := w.block.run
	return run.site(run.kernel.placeOf(f, in), w.block.index, w.thread(lane), in.action)
}

func (w *warp) report(kind Kind, f *frame, in *instruction, lane int, note bool, detail string) {
	w.block.reportAt(kind, w.site(f, in, lane), nil, note, detail)
}

// reportAt reports a finding that is about no memory.
func (b *block) reportAt(kind Kind, at Site, other *Site, note bool, detail string) {
	ids := b.run.kernel.places.ids
	s := subject{kind: kind, note: note, at: touch{place: ids[at.Place]}}
	if other != nil {
		s.other.place = ids[other.Place]
	}
	if t := b.ledger.count(s); t.Count == 1 {
		t.At, t.Other, t.Detail = at, other, detail
	}
}

func about(kind Kind, m Memory) subject {
	s := subject{kind: kind, note: kind == SameValue, space: m.Space, name: m.Name}
	if m.Allocation != nil && !m.Allocation.onHeap { // each thread may have one of those
		s.allocation = m.Allocation
	}
	return s
}

// earlier is the other access of a race.
type earlier struct {
	record record
	action Action
}

// reportCost is how many instructions it counts as to report one lane's access, so that a budget bounds the time.
const reportCost = 2

func (w *warp) reportAccess(kind Kind, in *instruction, lane int, m Memory, offset int64, other *earlier) *tally {
	run := w.block.run
	w.block.executed += reportCost
	s := about(kind, m)
	s.at = touch{run.kernel.placeOf(w.now.frame, in), in.action}
	if other != nil {
		s.other = touch{other.record.place(), other.action}
		if cmp.Or(cmp.Compare(s.at.place, s.other.place), cmp.Compare(s.at.action, s.other.action)) > 0 {
			s.at, s.other = s.other, s.at
		}
	}
	t := w.block.ledger.count(s)
	if t.Count == 1 {
		t.At, t.Memory, t.Bytes, t.Element = w.site(w.now.frame, in, lane), m, int64(in.bytes), int64(in.element)
		if other != nil {
			ordinal, _ := run.stampOf(other.record)
			site := run.site(other.record.place(), run.indexOf(ordinal), other.record.thread(), other.action)
			t.Other = &site
		}
	}
	t.include(offset)
	if t.Cause == nil {
		t.Cause = w.causeOf(in, lane)
	}
	return t
}

func (w *warp) reportDoubt(o *origin, in *instruction, lane int, why string) {
	s := about(o.kind, o.memory)
	s.at.place = o.place
	t := w.block.ledger.count(s)
	if t.Count == 1 {
		use := w.site(w.now.frame, in, lane)
		t.Other, t.Memory, t.Bytes, t.Element = &use, o.memory, o.bytes, o.element
		t.At = w.block.run.site(o.place, use.Block, w.thread(lane), "")
		if o.block != nil {
			t.At = w.block.run.site(o.place, *o.block, o.thread, "")
		}
		if o.kind == Unwritten {
			t.At.Action = Read
		}
		t.Detail = "the value " + why
		if o.detail != "" {
			t.Detail = o.detail + ", and " + t.Detail
		}
	}
	t.include(o.offset)
}
