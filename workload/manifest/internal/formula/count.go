package formula

import (
	"fmt"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// ErrTooManyTerms means that the sums of one buffer would add over [MaxTerms].
var ErrTooManyTerms = fmt.Errorf(
	"its sums would add over %g terms in all; give a `reference`, or compute the values elsewhere and name a .npy file",
	MaxTerms)

// CountTerms estimates how many terms the sums of a value add for so many elements, without adding any.
// It looks at the first and last elements, which are often special, and at a sample of the rest.
func CountTerms(v Value, elements int64) float64 {
	const ends, sample = 16, 1024
	termsOf := func(i int64) float64 {
		s := &State{I: i, counting: true}
		_ = abort.Try(func() { v.Number()(s) }) // a sum's stand-in value may break what follows it
		return s.counted
	}
	var total float64
	if elements <= 2*ends+sample {
		for i := range elements {
			total += termsOf(i)
		}
		return total
	}
	for i := range int64(ends) {
		total += termsOf(i) + termsOf(elements-1-i)
	}
	stride := float64(elements-2*ends) / sample
	for k := range sample {
		// The offset within each stride varies, so that a pattern in i is not hit at one phase.
		offset := float64(k*389%sample) / sample
		total += stride * termsOf(ends+int64((float64(k)+offset)*stride))
	}
	return total
}

// count counts the sum's terms. Of sums within it, it looks at a few.
func (m *sum) count(s *State, from, to int64) {
	if !m.encloses || to <= from {
		s.counted += s.enclosing
		return
	}
	turns := float64(to) - float64(from)
	samples := min(turns, 4)
	s.enclosing /= samples
	for k := range int(samples) {
		s.indices[m.depth] = from + int64((float64(k)+0.5)*turns/samples)
		m.term(s)
	}
}
