package manifest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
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

// precision is the share of a value by which a kind of number may be off by default,
// under strict and under other arithmetic. That of integers is zero.
type precision struct{ strict, relaxed float64 }

func hasKind(t workload.Type, kind workload.Kind) bool {
	return slices.ContainsFunc(t.Lanes, func(lane workload.Lane) bool { return lane.Kind == kind })
}

// precisionOf returns the precision of a type's coarsest real lane.
func precisionOf(t workload.Type) precision {
	switch {
	case hasKind(t, workload.Float):
		return precision{strict: 1e-5, relaxed: 1e-4}
	case hasKind(t, workload.Double):
		return precision{strict: 1e-12, relaxed: 1e-11}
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
	return workload.Tolerance{Rel: relative, Typical: relative, Apart: s.expectsAlgebra(arg)}
}

// expectsAlgebra reports whether an output's expect is plain arithmetic, whose small results are meant.
func (s scope) expectsAlgebra(arg *argument) bool {
	if !arg.has(expectOf) || arg.expect.file != nil {
		return false
	}
	return !slices.ContainsFunc(s.laneRules(&arg.field, expectOf), func(r laneRule) bool {
		return r.expression != nil && (!r.Algebraic() || r.Mentions("expected"))
	})
}

// rounding returns how a kernel may round an output, or nil if the user has given a tolerance or nothing is rounded.
func (s scope) rounding(arg *argument, t workload.Type) *formula.Rounding {
	relative := precisionOf(t).relativeError(s.c.Math)
	if arg.tolerance != nil || relative == 0 {
		return nil
	}
	return &formula.Rounding{Single: hasKind(t, workload.Float), Relative: relative, Parts: 1}
}
