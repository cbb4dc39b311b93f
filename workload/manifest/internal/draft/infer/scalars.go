package infer

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/twinbench/twinbench/workload/manifest/internal/draft/poly"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/trace"
)

// use is what the kernels do with a symbol.
type use struct {
	boundsLaunch bool // work-items test their number against it
	boundsIndex  bool // some other index stays below it
	boundsLoop   bool // it says how often something is done
	reaches      bool // a loop runs from -it to it
	strides      bool // an index is multiplied by it
	divides      bool
	shifts       bool // it is a power of two's exponent
	shrinks      bool // it is taken off an index, or off what a group covers
	offsets      bool // it is added to an index, or an index stays above it
}

func uniformPart(p poly.Poly) poly.Poly {
	return p.Where(func(t poly.Term) bool { return t.Poly().Uniform() })
}

func varyingPart(p poly.Poly) poly.Poly { return p.Minus(uniformPart(p)) }

func (s *solver) useOf(name string) use {
	x := poly.Named(name).Atom()
	var u use
	for _, k := range s.kernels {
		for _, a := range k.Accesses {
			u.noteIndex(x, a.Offset)
			for _, slack := range poly.Slacks(a.Guards...) {
				u.noteGuard(x, slack, a)
			}
		}
		for _, slack := range poly.Slacks(k.Loops...) {
			u.boundsLoop = u.boundsLoop || slack.Mentions(x)
		}
		for _, slack := range poly.Slacks(k.Around...) {
			u.boundsIndex = u.boundsIndex || slack.Mentions(x) && sizeName.MatchString(name)
		}
	}
	return u
}

func (u *use) noteIndex(x *poly.Atom, index poly.Poly) {
	u.offsets = u.offsets || uniformPart(index).Mentions(x)
	for _, v := range index.Find(poly.Group) {
		span := index.Factor(v)
		u.shrinks = u.shrinks || !span.RoundedUp().Is(0) && span.Mentions(x) && !span.RoundedUp().Mentions(x) &&
			!sizeName.MatchString(x.Name)
	}
	u.shifts = u.shifts || slices.ContainsFunc(index.Find(poly.Power), func(a *poly.Atom) bool { return a.Poly().Mentions(x) })
	added := uniformPart(index)
	u.shrinks = u.shrinks || index.Has(poly.Group) && added.Mentions(x) && !added.RoundedUp().Mentions(x) && haloName.MatchString(x.Name)
	u.strides = u.strides || !varyingPart(index).Factor(x).Is(0)
	for _, a := range index.Find(poly.Quotient, poly.Remainder) {
		u.divides = u.divides || a.Args[1].Mentions(x) && !a.Args[1].Has(poly.Power)
		u.strides = u.strides || !varyingPart(a.Args[0]).Factor(x).Is(0)
	}
	for _, a := range index.Find(poly.Least, poly.Choice) { // as in min(i, n - 1)
		for _, arg := range a.Args {
			u.boundsIndex = u.boundsIndex || arg.Uniform() && arg.RoundedUp().Mentions(x)
		}
	}
}

func (u *use) noteGuard(x *poly.Atom, slack poly.Poly, a trace.Access) {
	limit, varying := uniformPart(slack), varyingPart(slack)
	isUpper := limit.RoundedUp().Mentions(x) && !varying.Equal(varying.RoundedUp())
	indexes := func(v *poly.Atom) bool { return a.Offset.Mentions(v) || a.Texel != nil }
	switch {
	case !isUpper:
		u.offsets = u.offsets || limit.Mentions(x) && !varying.Is(0)
		isPair := varying.Is(0) && limit.RoundedUp().Mentions(x) && len(limit.Find(poly.Symbol)) > 1
		u.boundsIndex = u.boundsIndex || isPair && a.Offset.Has(poly.Symbol) && sizeName.MatchString(x.Name)
	case varying.Has(poly.Group) && !varying.Has(poly.Loaded, poly.Unknown):
		u.boundsLaunch = true
	case limit.Factor(x).Is(2) && varying.Has(poly.Counter):
		u.reaches = true
	case slices.ContainsFunc(varying.Find(poly.Item, poly.Counter, poly.Loaded, poly.Unknown), indexes):
		u.boundsIndex = true
	}
}

// What names suggest, where the use of a scalar leaves a doubt.
var (
	seedName   = regexp.MustCompile(`(?i)seed`)
	radiusName = regexp.MustCompile(`(?i)(radius|halo|^rad$|^r$)`)
	binsName   = regexp.MustCompile(`(?i)(bins|buckets|classes|clusters|bin_?count)`)
	haloName   = regexp.MustCompile(`(?i)(border|halo|margin|ghost|apron|pad)`)
	tuningName = regexp.MustCompile(`(?i)(tile|unroll|vec|per_|block|chunk)`)
	batchName  = regexp.MustCompile(`(?i)(batch|sample|token|^b$)`)
	pitchName  = regexp.MustCompile(`(?i)(pitch|stride|^ld[a-z]?$|step)`)
	fewName    = regexp.MustCompile(`(?i)(filter|mask|kernel|window|stencil|channel|^ksize$)`)
	startName  = regexp.MustCompile(`(?i)(offset|start|begin|base|first|pad|^off|^lo$)`)
	pivotName  = regexp.MustCompile(`(?i)^([ijkt]\d?|(time_?)?step|it|iter|iteration|pivot|level|pass|stage|round|row|col)$`)
	lengthName = regexp.MustCompile(`(?i)^(n|n_?(elem|item|point|part|out).*|.*(size|count|len|length|total|num)|num.*)$`)
	sideNames  = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(w|.*width|.*_w|(?-i:.*[a-z]W)|.*cols|.*columns|nx|(dim|size)_?x|x_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(h|.*height|.*_h|(?-i:.*[a-z]H)|.*rows|ny|(dim|size)_?y|y_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(d|depth|nz|(dim|size)_?z|z_?(dim|size))$`),
	}
	sizeName = regexp.MustCompile(`(?i)^(n.?|m|[whd])$|width|height|depth|rows|cols|size|count|len|num|dim`)
)

// settleOptionalMacros leaves each macro that the source defines as it is, unless it is a size of the launch.
func (s *solver) settleOptionalMacros() {
	for _, symbol := range s.open() {
		if symbol.Optional && !s.limitsLaunch(symbol.Name) {
			s.give(symbol.Name, Value{Poly: poly.Int(symbol.Usual)})
		}
	}
}

// limitsLaunch reports whether work-items test their number against a macro, and against no argument with it.
func (s *solver) limitsLaunch(name string) bool {
	x := poly.Named(name).Atom()
	isArgument := func(a *poly.Atom) bool {
		return slices.ContainsFunc(s.Symbols, func(other Symbol) bool { return other.Name == a.Name && !other.Optional })
	}
	found := false
	for _, k := range s.kernels {
		for _, a := range k.Accesses {
			if slices.ContainsFunc(a.Subscripts, func(sub trace.Subscript) bool { return sub.Length.Mentions(x) }) {
				return false
			}
			for _, slack := range poly.Slacks(a.Guards...) {
				limit := uniformPart(slack).RoundedUp()
				alone := !slices.ContainsFunc(limit.Find(poly.Symbol), isArgument) && !varyingPart(slack).Mentions(x)
				found = found || slack.Has(poly.Group) && limit.Mentions(x) && alone
			}
		}
	}
	return found
}

// few is the most that a count of the host's may be, to be kept as a constant.
const few = 32

// classify finds the sizes, and gives values to the other symbols that indices depend on.
func (s *solver) classify() {
	var strides []string
	for _, symbol := range s.open() {
		u := s.useOf(symbol.Name)
		name := symbol.Name
		isFew := symbol.Usual > 0 && symbol.Usual <= few
		isBound := u.boundsLaunch || u.boundsIndex || u.divides
		switch {
		case seedName.MatchString(name):
			s.give(name, Value{Poly: poly.Int(cmp.Or(symbol.Usual, 1234)), Why: "any seed"})
		case u == use{}:
		case symbol.Real && !u.boundsLaunch && !u.strides && !u.divides && !sizeName.MatchString(name):
		case isFew && (!u.boundsLaunch || u.reaches || u.offsets && !u.strides && !sizeName.MatchString(name)):
			s.give(name, Value{Poly: poly.Int(symbol.Usual), Why: "as in the host code"})
		case u.shifts:
			s.give(name, Value{Poly: poly.Int(4), Why: "a power of two's exponent"})
		case u.shrinks && !u.reaches:
			s.give(name, Value{Poly: poly.Int(1), Why: "the width of a halo"})
		case u.reaches || radiusName.MatchString(name) && !symbol.Real:
			s.give(name, Value{Poly: poly.Int(2), Why: "how far the kernel reaches"})
		case fewName.MatchString(name) && (isBound || u.strides):
			s.give(name, Value{Poly: poly.Int(3), Why: "a small count"})
		case symbol.Macro && !u.boundsLaunch && (!sizeName.MatchString(name) || tuningName.MatchString(name)):
			s.give(name, Value{Poly: poly.Int(4), Why: "a small count"})
		case isBound && (!pivotName.MatchString(name) || !u.offsets || u.strides || u.divides):
			s.makeSize(name)
		case u.strides:
			strides = append(strides, name)
		case u.offsets && startName.MatchString(name):
			s.give(name, Value{Poly: poly.Int(0), Why: "where to start"})
		case u.offsets && sizeName.MatchString(name) && !pivotName.MatchString(name):
			s.makeSize(name)
		case u.offsets:
			s.give(name, Value{Poly: poly.Int(s.position), Why: "a place within the data"})
		case lengthName.MatchString(name) && s.kernels[0].Groups == [3]bool{} && s.kernels[0].Cooperates:
			s.give(name, Value{Poly: s.kernels[0].elementsInGroup(), Why: "what one group takes"})
		default:
			s.give(name, Value{Poly: poly.Int(min(cmp.Or(symbol.Usual, 8), few)), Why: "how often it loops"})
		}
	}
	slices.SortStableFunc(strides, func(a, b string) int { return s.stridedAxis(a) - s.stridedAxis(b) })
	for i, name := range strides {
		s.settleStride(name, strides[i+1:])
	}
}

// stridedAxis returns the lowest axis whose work-items step by a symbol, or 3 if none do.
func (s *solver) stridedAxis(name string) int {
	axis := 3
	for _, k := range s.kernels {
		for _, a := range k.Accesses {
			for _, v := range a.Offset.Factor(poly.Named(name).Atom()).Find(poly.Item, poly.Group) {
				axis = min(axis, v.Axis)
			}
		}
	}
	return axis
}

// settleStride makes a stride as long as what lies within one step of it. If that has no end, the stride is a size.
func (s *solver) settleStride(name string, later []string) {
	x := poly.Named(name).Atom()
	length := poly.Int(1)
	for _, k := range s.kernels {
		for _, a := range k.Accesses {
			factor, within := a.Offset.Split(x)
			if factor.Uniform() {
				continue
			}
			within = within.Where(func(t poly.Term) bool {
				return !slices.ContainsFunc(later, func(other string) bool { return t.Poly().Mentions(poly.Named(other).Atom()) })
			})
			top, ok := s.ranges(k).Upper(within, a.Guards)
			if width := s.width(name); !ok && width != "" && pitchName.MatchString(name) {
				top, ok = s.makeSize(width).Add(-1).Scale(a.Bytes), true
			}
			if !ok || top.Mentions(x) {
				s.makeSize(name)
				return
			}
			length = poly.Larger(length, poly.Apply(poly.Ceiling, top.Add(a.Bytes).RoundedUp(), leastStep(factor)))
		}
	}
	if length.Is(1) && sizeName.MatchString(name) {
		s.makeSize(name)
		return
	}
	s.give(name, Value{Poly: length, Why: "a stride"})
}

// leastStep returns the least factor of anything that varies in p.
func leastStep(p poly.Poly) poly.Poly {
	var least poly.Poly
	for _, t := range varyingPart(p).Terms() {
		step := poly.Int(max(t.Factor, -t.Factor))
		for _, a := range t.Atoms {
			if a.Poly().Uniform() {
				step = step.Times(a.Poly())
			}
		}
		least = lesserSide(least, step)
	}
	return least
}

// settleRest gives values to the symbols that no index depends on.
func (s *solver) settleRest() {
	for _, symbol := range s.open() {
		name := symbol.Name
		axis := slices.IndexFunc(sideNames, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
		extents := s.kernels[0].extents
		switch {
		case axis >= 0 && axis < len(extents) && len(extents) > 1:
			s.give(name, Value{Poly: extents[axis]})
		case binsName.MatchString(name) && !symbol.Real:
			s.give(name, Value{Poly: poly.Int(cmp.Or(symbol.Usual, 2*few))})
		case symbol.Real:
			s.replace(name, poly.Fresh(poly.Unknown, 1<<20, false).Poly())
		case !symbol.Macro && (axis >= 0 || lengthName.MatchString(name) || name == "m") && s.Sizes != nil:
			s.give(name, Value{Poly: poly.Named(s.Sizes[0]), Why: "no index depends on it"})
		case symbol.Usual != 0:
			s.give(name, Value{Poly: poly.Int(symbol.Usual), Why: "as in the host code"})
		default:
			s.give(name, Value{Poly: poly.Int(1), Why: "any value", Guessed: true})
		}
	}
	place := func(name string) int {
		at := slices.IndexFunc(s.Symbols, func(symbol Symbol) bool { return symbol.Name == name })
		return (at + len(s.Symbols) + 1) % (len(s.Symbols) + 1) // a new size comes last
	}
	slices.SortStableFunc(s.Sizes, func(a, b string) int { return place(a) - place(b) })
}

// elementsInGroup returns the group's size, times the elements that each work-item has side by side.
func (k *kernel) elementsInGroup() poly.Poly {
	each := int64(1)
	for _, a := range k.Accesses {
		if a.Region.Place == trace.Parameter {
			each = max(each, a.Offset.Factor(item(0)).Constant()/max(a.Bytes, 1))
		}
	}
	return k.sides[0].Scale(each)
}

// NamesSide reports whether a name is usual for the length along an axis.
func NamesSide(name string, axis int) bool { return sideNames[axis].MatchString(name) }

// width returns a symbol, other than the given one, that is named as the length of a row, or "".
func (s *solver) width(other string) string {
	for _, symbol := range s.Symbols {
		_, settled := s.Values[symbol.Name]
		if symbol.Name != other && NamesSide(symbol.Name, 0) && (!settled || slices.Contains(s.Sizes, symbol.Name)) {
			return symbol.Name
		}
	}
	return ""
}
