package infer

import (
	"math/bits"
	"slices"

	"github.com/twinbench/twinbench/workload/manifest/internal/draft/poly"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/trace"
)

// usualLocals are the local sizes to try in one, two and three dimensions.
var usualLocals = [][][]int64{{{256}, {128}, {64}}, {{16, 16}, {32, 8}, {8, 8}}, {{8, 8, 4}, {32, 4, 2}}}

const mostItems = 1024 // in a group

func item(axis int) *poly.Atom  { return poly.Along(poly.Item, axis) }
func group(axis int) *poly.Atom { return poly.Along(poly.Group, axis) }
func side(axis int) poly.Poly   { return poly.Along(poly.Side, axis).Poly() }

// findLocals gives each kernel its local size, and the macros that stand for one their values.
func (s *solver) findLocals() {
	for _, k := range s.kernels {
		k.dropUnusedAxes()
		k.sensitive = k.Cooperates || k.Warps || k.tellsGroupsApart()
		k.sides = k.neededSides(s.namedSides(k))
		if k.Required != nil {
			k.sides = mapped(k.Required, s.Resolve)
			k.dims = max(k.dims, len(k.sides))
		}
		k.Bound = s.Resolve(k.Bound)
	}
	s.tieMacros()
	for _, k := range s.kernels {
		s.fixLocal(k)
	}
	for _, k := range s.kernels {
		s.followTwin(k)
	}
	s.listLocals()
	for _, k := range s.kernels {
		s.placeSides(k)
	}
}

func (k *kernel) dropUnusedAxes() {
	k.substitute(func(a *poly.Atom) (poly.Poly, bool) {
		switch a.Kind {
		case poly.Item:
			return poly.Int(0), !k.Items[a.Axis]
		case poly.Side:
			return poly.Int(1), !k.Items[a.Axis]
		case poly.Group:
			return poly.Int(0), !k.Groups[a.Axis]
		case poly.Groups:
			return poly.Int(1), !k.Groups[a.Axis]
		}
		return poly.Poly{}, false
	})
}

// tellsGroupsApart reports whether a kernel uses more of its place than the work-item's number in the whole launch.
func (k *kernel) tellsGroupsApart() bool {
	inLaunch := func(a *poly.Atom) (poly.Poly, bool) {
		return a.Poly().Minus(group(a.Axis).Poly().Times(side(a.Axis))), a.Kind == poly.Item
	}
	for axis := range k.dims {
		if k.Items[axis] != k.Groups[axis] {
			return true
		}
	}
	return slices.ContainsFunc(k.Accesses, func(a trace.Access) bool {
		a = a.With(inLaunch)
		isLocal := a.Region.Place == trace.Shared || a.Region.Place == trace.Dynamic
		return isLocal || a.Offset.Has(poly.Group) || poly.All(a.Guards...).Has(poly.Group)
	})
}

// indices returns all that a kernel indexes or tests by.
func (k *kernel) indices() []poly.Poly {
	var all []poly.Poly
	for _, a := range k.Accesses {
		all = append(all, a.Offset)
		all = append(all, poly.Slacks(a.Guards...)...)
		if a.Texel != nil {
			all = append(all, a.Texel.Coordinates...)
		}
	}
	return all
}

// neededSides returns what the kernel takes each side of its group to be, or 0 where any will do.
func (k *kernel) neededSides(named []poly.Poly) []poly.Poly {
	sides := make([]poly.Poly, k.dims)
	for axis := range sides {
		byStep := k.sideByStep(axis)
		candidates := []poly.Poly{named[axis], byStep, k.sideByArrays(axis, !byStep.Is(0))}
		if !k.Items[axis] {
			candidates = []poly.Poly{poly.Int(1)}
		}
		for _, c := range candidates {
			if sides[axis].Is(0) || c.IsNumber() && sides[axis].IsNumber() && c.Constant() > 0 {
				sides[axis] = lesserSide(sides[axis], c)
			}
		}
	}
	return sides
}

func lesserSide(x, y poly.Poly) poly.Poly {
	if x.Is(0) || !y.Is(0) && y.Value(typical) < x.Value(typical) {
		return y
	}
	return x
}

// sideByStep finds the side in an index such as blockIdx.x*32 + threadIdx.x + 16*pass: the least step after the item's.
func (k *kernel) sideByStep(axis int) poly.Poly {
	const leastLoopStep = 4 // a shorter one walks through a work-item's own elements
	var found poly.Poly
	for _, index := range k.indices() {
		unit := index.Factor(item(axis))
		span, tied := index.Factor(group(axis)).Over(unit)
		if !tied || span.Is(0) || !isPlainSide(span, k.macros) {
			continue
		}
		for _, counter := range index.Find(poly.Counter) {
			step, exact := index.Factor(counter).Over(unit)
			fits := step.Constant() >= leastLoopStep || !step.IsNumber() && len(span.Terms()) == 1
			if exact && fits && isPlainSide(step, k.macros) {
				span = lesserSide(span, step)
			}
		}
		found = lesserSide(found, k.unrolled(index, unit, span))
	}
	if found.Constant() > mostItems {
		return poly.Poly{}
	}
	return found
}

// isPlainSide reports whether a value is a positive number or one macro.
func isPlainSide(p poly.Poly, macros []string) bool {
	a := p.Atom()
	return p.IsNumber() && p.Constant() > 0 || a != nil && a.Kind == poly.Symbol && slices.Contains(macros, a.Name)
}

// sideByArrays returns the longest side for which the shared arrays are long enough.
// If plain is set, it looks only where the index is the work-item, or that and a number with no test on it.
func (k *kernel) sideByArrays(axis int, plain bool) poly.Poly {
	var found poly.Poly
	for _, a := range k.Accesses {
		for _, sub := range a.Subscripts {
			isSure := varyingPart(sub.Index).Equal(item(axis).Poly()) && !poly.All(a.Guards...).Has(poly.Item)
			if a.Region.Place == trace.Shared && (!plain || isSure || sub.Index.Equal(item(axis).Poly())) {
				found = lesserSide(found, k.sideWithin(sub, a.Guards, axis))
			}
		}
	}
	return found
}

func (k *kernel) sideWithin(sub trace.Subscript, guards []poly.Cond, axis int) poly.Poly {
	if !sub.Index.Mentions(item(axis)) {
		return poly.Poly{}
	}
	if !sub.Length.IsNumber() {
		macros := sub.Length.Find(poly.Symbol)
		if sub.Index.Factor(item(axis)).Is(1) && len(macros) == 1 && isPlainSide(macros[0].Poly(), k.macros) {
			return macros[0].Poly()
		}
		return poly.Poly{}
	}
	length := sub.Length.Constant()
	fits := func(n int64) bool {
		sides := func(a *poly.Atom) (poly.Poly, bool) { return poly.Int(n), a.Kind == poly.Side }
		highest := func(a *poly.Atom) (poly.Poly, bool) { return poly.Int(n - 1), a.Kind == poly.Item }
		inGroup := mapped(guards, func(c poly.Cond) poly.Cond { return c.With(sides) })
		top, ok := poly.Ranges{Highest: highest, Typical: typical}.Upper(sub.Index.With(sides), inGroup)
		return !ok || !top.IsNumber() || top.Constant() < length
	}
	n := int64(2 * mostItems)
	if fits(n) {
		return poly.Poly{}
	}
	isPadded := length-1<<(bits.Len64(uint64(length))-1) <= 2
	if sub.Index.Equal(item(axis).Poly()) && !isPadded && fits(length) {
		return sub.Length
	}
	for n > 1 && !fits(n) {
		n /= 2
	}
	if n == 1 {
		return poly.Poly{}
	}
	return poly.Int(n)
}

// unrolled returns the distance to a work-item's next element, as in x[i] + x[i + 256], if that divides a group's span.
func (k *kernel) unrolled(index, unit, span poly.Poly) poly.Poly {
	const leastSide = 32
	for _, a := range k.Accesses {
		distance, exact := a.Offset.Minus(index).Over(unit)
		_, divides := span.Over(distance)
		if exact && divides && distance.IsNumber() && distance.Constant() >= leastSide {
			span = distance
		}
	}
	return span
}
