package manifest

import "github.com/twinbench/twinbench/workload/manifest/internal/abort"

// maxLookups bounds the work on names that no memo can spare: those that stand for each other in a circle.
const maxLookups = 200_000

// memo keeps what names stand for in one case. Without it, each name in a chain would multiply the work.
type memo struct {
	always map[memoKey]any
	inPass map[memoKey]any // the values that depend on pass
	turn   *turn

	lookups   int // made on behalf of other names, in this pass
	passReads int // how often a value has depended on pass
	circles   int // how often a name has been met while it was being resolved
}

type memoKey struct {
	subject any // a name, a template or a scalar
	depth   int // the limit on indirection can change a value
	local   [3]int64
}

func newMemo() *memo {
	return &memo{always: map[memoKey]any{}, inPass: map[memoKey]any{}}
}

// remembered returns what compute gives for a subject in the scope, and calls it only if it must.
func remembered[T any](s scope, subject any, compute func() T) T {
	m := s.memo
	m.enter(s)
	local := [3]int64{s.c.Local.At(0), s.c.Local.At(1), s.c.Local.At(2)}
	key := memoKey{subject: subject, depth: len(s.resolving), local: local}
	if value, ok := m.always[key]; ok {
		return value.(T)
	}
	if value, ok := m.inPass[key]; ok {
		m.passReads++
		return value.(T)
	}
	before := *m
	value := compute()
	m.checkLookups() // compute may have taken that failure for a name that is a text
	switch {
	case m.circles != before.circles: // the value depends on where the circle was entered
	case m.passReads != before.passReads:
		m.inPass[key] = value
	default:
		m.always[key] = value
	}
	return value
}

// enter counts a lookup in a scope.
func (m *memo) enter(s scope) {
	if s.turn != m.turn {
		m.turn = s.turn
		m.lookups = 0
		clear(m.inPass)
	}
	if len(s.resolving) > 0 {
		m.lookups++
		m.checkLookups()
	}
}

func (m *memo) checkLookups() {
	if m.lookups > maxLookups {
		abort.Fail("names that stand for names are over the limit of %d lookups in a case", maxLookups)
	}
}
