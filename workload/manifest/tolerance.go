package manifest

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// readTolerance reads {abs: A, rel: R}, or one number for both. It returns nil for a key that is absent.
func readTolerance(n *node) *workload.Tolerance {
	if n == nil {
		return nil
	}
	if !n.isMap {
		return &workload.Tolerance{Abs: readBound(n), Rel: readBound(n)}
	}
	n.only("abs", "rel")
	return &workload.Tolerance{Abs: readBound(n.get("abs")), Rel: readBound(n.get("rel"))}
}

func readBound(n *node) float64 {
	x, err := strconv.ParseFloat(cmp.Or(n.scalar(), "0"), 64)
	inRange := x >= 0 && x < 1e300
	if err != nil || !inRange {
		n.fail("%s must be a number, not negative, such as 1e-5", n.key)
	}
	return x
}

// precision is what is asked of a kind of number by default. That of integers is zero.
type precision struct {
	strict, relaxed float64 // the share of a value by which it may be off, under strict and under other arithmetic
	roundoff        float64 // of one operation
}

// precisionOf returns the precision of a type's coarsest real lane.
func precisionOf(t workload.Type) precision {
	has := func(kind workload.Kind) bool {
		return slices.ContainsFunc(t.Lanes, func(lane workload.Lane) bool { return lane.Kind == kind })
	}
	switch {
	case has(workload.Float):
		return precision{strict: 1e-5, relaxed: 1e-4, roundoff: 0x1p-24}
	case has(workload.Double):
		return precision{strict: 1e-12, relaxed: 1e-11, roundoff: 0x1p-53}
	}
	return precision{}
}

func (p precision) relativeError(arithmetic backend.Math) float64 {
	if arithmetic == backend.Strict {
		return p.strict
	}
	return p.relaxed
}

// tolerance returns an output's own tolerance, or the default for its type.
func (s scope) tolerance(arg *argument, t workload.Type) workload.Tolerance {
	if arg.tolerance != nil {
		return *arg.tolerance
	}
	relative := precisionOf(t).relativeError(s.c.Math)
	return workload.Tolerance{Rel: relative, Typical: relative}
}

// sumRounding widens the default tolerance for a reference that is a sum.
type sumRounding struct {
	relative, roundoff float64 // zero where nothing is added
	parts              float64 // the elements among which the kernel shares the terms
}

func (s scope) sumRounding(arg *argument, t workload.Type) *sumRounding {
	if arg.tolerance != nil {
		return &sumRounding{parts: 1}
	}
	p := precisionOf(t)
	return &sumRounding{relative: p.relativeError(s.c.Math), roundoff: p.roundoff, parts: 1}
}

// slack returns the error of a sum, which grows with the size of its terms
// and, in a long one, with the root of their number.
func (r *sumRounding) slack(magnitude, terms float64) float32 {
	if r.relative == 0 {
		return 0
	}
	share := max(r.relative, 2*r.roundoff*math.Sqrt(terms/r.parts))
	return float32(min(magnitude*share, math.MaxFloat32))
}
