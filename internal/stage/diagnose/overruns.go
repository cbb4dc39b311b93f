package diagnose

import (
	"slices"

	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Buffers may lie side by side, so a long overrun passes through its own guard and enters the next one from outside.

// usualGuard is the bytes of a guard, unless the settings widen it.
const usualGuard = 64 << 10

// guards is how one buffer's two guards are damaged.
type guards struct{ before, after damage }

type damage struct {
	inner bool // at the side of the buffer
	outer bool // at the far side
}

func (d damage) through() bool { return d.inner && d.outer }

// leavesUpward reports whether an overrun starts in the buffer, and goes on beyond the guard after it.
func (g guards) leavesUpward() bool { return g.after.through() && !g.before.outer }

func (g guards) leavesDownward() bool { return g.before.through() && !g.after.outer }

// guardsOf returns the damage around each buffer that has any. A side of a guard is an eighth, to allow for strides.
func guardsOf(mistakes []Mistake, job *workload.Job) map[string]guards {
	all := map[string]guards{}
	for _, m := range mistakes {
		if !m.isOverrun() {
			continue
		}
		width := usualGuard / max(job.Buffer(m.Buffer).Type.Stride, 1)
		side := width / 8
		g := all[m.Buffer]
		if m.First < 0 {
			g.before = damage{inner: -m.Last <= side, outer: -m.First >= width-side}
		} else {
			g.after = damage{inner: m.First-m.Length <= side, outer: m.Last-m.Length >= width-side}
		}
		all[m.Buffer] = g
	}
	return all
}

func (m Mistake) isOverrun() bool { return m.Finding == results.OutOfBoundsWrite && m.Buffer != "" }

// WithoutBystanders drops the overruns of the buffers that only lie in the way of another's.
// Where the guards fit either of two buffers, it keeps both.
func WithoutBystanders(mistakes []Mistake, job *workload.Job) []Mistake {
	all := guardsOf(mistakes, job)
	var upward, downward bool
	for _, g := range all {
		upward = upward || g.leavesUpward()
		downward = downward || g.leavesDownward()
	}
	return slices.DeleteFunc(slices.Clone(mistakes), func(m Mistake) bool {
		g := all[m.Buffer]
		source := g.leavesUpward() || g.leavesDownward()
		entered := (upward && g.before.outer) || (downward && g.after.outer)
		return m.isOverrun() && entered && !source
	})
}

// Overruled returns those of the guards' mistakes that surer ones put down to the overrun of another buffer.
// A checker may stop at its first report, so a buffer that is written just past its own end stays suspect.
func Overruled(mistakes, surer []Mistake) []Mistake {
	if !slices.ContainsFunc(surer, Mistake.isOverrun) {
		return nil
	}
	var overruled []Mistake
	for _, m := range mistakes {
		confirms := func(other Mistake) bool { return other.Finding == m.Finding && other.Buffer == m.Buffer }
		entered := func(other Mistake) bool { return confirms(other) && !other.AtOwnEdge() }
		if m.isOverrun() && !slices.ContainsFunc(surer, confirms) && slices.ContainsFunc(mistakes, entered) {
			overruled = append(overruled, m)
		}
	}
	return overruled
}

// AtOwnEdge reports whether a mistake is an overrun that starts at its buffer's end, or lies just before its start.
func (m Mistake) AtOwnEdge() bool {
	const just = 1024 // elements; a group's worth
	justBefore := m.Last == -1 && m.First >= -just
	return m.isOverrun() && (m.First == m.Length || justBefore)
}
