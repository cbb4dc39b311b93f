package reference

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/debuginfo"
	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
)

// variable is an argument as the call sees it.
//
// The numbers of a struct must be the manifest's, and those of a list of fields in its order.
// Their offsets need not be: the data is laid out afresh, as the source's compiler wants it.
type variable struct {
	Argument
	name     string
	spelling string // of an element's type
	layout   workload.Type
}

// use is a place where a variable is passed to a function.
type use struct {
	function string
	param    debuginfo.Param
	position int
	pointer  bool // an address is passed
	whole    bool // the user did not write it, but only named the function
}

func (u use) String() string {
	return fmt.Sprintf("%s takes %s as argument %d",
		u.function, strings.TrimSpace(u.param.Type.String()+" "+u.param.Name), u.position)
}

func (v *variable) isNumber() bool { return len(v.Type.Lanes) == 1 && v.Type.Lanes[0].Name == "" }

// bind checks that a parameter reads the variable as the manifest means it, and takes the type of a struct from it.
func (v *variable) bind(u use) error {
	if u.pointer != u.param.Type.IsPointer() && u.whole && !u.param.Type.IsReference() {
		return v.misplaced(u)
	}
	element := u.param.Type.Element()
	switch {
	case u.pointer && !u.param.Type.IsPointer():
		return nil // a container, or a mistake that the compiler reports
	case !u.pointer && v.isNumber():
		return v.checkNumber(u)
	case element.IsVoid():
		return nil
	}
	leaves, err := element.Leaves()
	if err != nil {
		return fmt.Errorf("%s, which %s cannot be: %w", u, v.Name, err)
	}
	if len(leaves) == len(v.Type.Lanes) && !v.isNumber() || !u.pointer {
		return v.adopt(element, leaves, u.String())
	}
	if !v.isRunOf(leaves, element.Size()) {
		return v.mismatch(u.String(), leaves)
	}
	return v.takeRun(element, leaves, u.String())
}

// takeRun gives a type to a variable that a parameter reads as a run of numbers. Narrow ones become the parameter's.
func (v *variable) takeRun(element debuginfo.Type, leaves []debuginfo.Leaf, who string) error {
	kind := kindIn(leaves[0], v.Type.Uniform())
	switch {
	case v.spelling != "" && v.layout.Uniform() != kind:
		return v.laidOutOtherwise(who)
	case v.spelling != "":
	case v.isNumber() && v.Type.Uniform().Narrow() && len(leaves) == 1:
		return v.adopt(element, leaves, who)
	default:
		v.spelling, v.layout = ownType(lanes.WithKinds(v.Type, func(workload.Kind) workload.Kind { return kind }))
	}
	return nil
}

func (v *variable) laidOutOtherwise(who string) error {
	return fmt.Errorf("%s, which is laid out otherwise than where %s is first passed", who, v.Name)
}

func (v *variable) misplaced(u use) error {
	what := "a buffer"
	if v.Scalar {
		what = "a scalar"
	}
	return fmt.Errorf("%s, and is given %s, %s of %s; for another order, write a `call` in place of `function`",
		u, v.Name, what, v.Type.Name)
}

// checkNumber refuses a real number where a whole one belongs, which is what arguments in another order look like.
// An enumeration, or the bits of a narrow number, take the parameter's type.
func (v *variable) checkNumber(u use) error {
	element := u.param.Type.Element()
	leaves, err := element.Leaves()
	kind := v.Type.Lanes[0].Kind
	needsItsType := kind.Narrow() && v.Scalar || element.Enumerators() != nil
	switch {
	case err != nil || len(leaves) != 1 || leaves[0].Real:
	case needsItsType && suits(leaves[0], kind) && v.spelling == "":
		return v.adopt(element, leaves, u.String())
	case u.whole && kind.Real():
		return v.misplaced(u)
	}
	return nil
}

// isRunOf reports whether both are numbers of one kind without gaps, as are float2 and float.
func (v *variable) isRunOf(leaves []debuginfo.Leaf, size int64) bool {
	kind := v.Type.Uniform()
	differs := func(leaf debuginfo.Leaf) bool { return !suits(leaf, kind) || leaf.Bytes != leaves[0].Bytes }
	eitherIsNumber := v.isNumber() || len(leaves) == 1
	if !eitherIsNumber || len(leaves) == 0 || slices.ContainsFunc(leaves, differs) {
		return false
	}
	return size == int64(len(leaves))*leaves[0].Bytes
}

// suits reports whether a number of the source can stand for a kind.
// For a narrow one that is a float, a double, its own type, or any other 16 bits.
func suits(leaf debuginfo.Leaf, kind workload.Kind) bool {
	switch {
	case !kind.Narrow():
		return leaf.Bytes == kind.Bytes() && leaf.Real == kind.Real()
	case leaf.Real && leaf.Bytes == kind.Bytes():
		return (leaf.TypeName == "__bf16") == (kind == workload.BFloat16)
	}
	return leaf.Bytes == kind.Bytes() || kindIn(leaf, kind) != kind
}

// kindIn returns the kind that a number has in a leaf that suits it.
func kindIn(leaf debuginfo.Leaf, kind workload.Kind) workload.Kind {
	for _, wide := range []workload.Kind{workload.Float, workload.Double} {
		if kind.Narrow() && leaf.Real && leaf.Bytes == wide.Bytes() {
			return wide
		}
	}
	return kind
}

// adopt makes one of the source's types the variable's, if they have the same numbers.
func (v *variable) adopt(t debuginfo.Type, leaves []debuginfo.Leaf, who string) error {
	if len(leaves) != len(v.Type.Lanes) {
		return v.mismatch(who, leaves)
	}
	layout := workload.Type{Name: v.Type.Name, Lanes: slices.Clone(v.Type.Lanes), Stride: t.Size()}
	places := map[string]int{}
	for i, leaf := range slices.Backward(leaves) {
		places[leaf.Name] = i
	}
	lacks := func(lane workload.Lane) bool { return leaves[places[lane.Name]].Name != lane.Name }
	byName := lanes.IsNamedStruct(v.Type) && !slices.ContainsFunc(layout.Lanes, lacks)
	for i, lane := range layout.Lanes {
		leaf := leaves[i]
		if byName {
			leaf = leaves[places[lane.Name]]
		}
		moved := !lacks(lane) && leaf.Name != lane.Name
		if moved || !suits(leaf, lane.Kind) {
			return v.mismatch(who, leaves)
		}
		layout.Lanes[i].Offset = leaf.Offset
		layout.Lanes[i].Kind = kindIn(leaf, lane.Kind)
	}
	if v.spelling == "" {
		v.spelling = t.Spelling()
		v.layout = layout
	}
	if v.layout.Stride != layout.Stride || !slices.Equal(v.layout.Lanes, layout.Lanes) {
		return v.laidOutOtherwise(who)
	}
	return nil
}

func (v *variable) mismatch(who string, leaves []debuginfo.Leaf) error {
	var theirs, ours []string
	for _, leaf := range leaves {
		theirs = append(theirs, strings.TrimSpace(leaf.TypeName+" "+leaf.Name))
	}
	for _, lane := range v.Type.Lanes {
		ours = append(ours, strings.TrimSpace(string(lane.Kind)+" "+lane.Name))
	}
	return fmt.Errorf("the layout of %s differs: %s, whose elements are %s, and the manifest's are %s",
		v.Name, who, fieldList(theirs), fieldList(ours))
}

func fieldList(fields []string) string {
	const shown = 16
	switch {
	case len(fields) == 1:
		return fields[0]
	case len(fields) > shown:
		return fmt.Sprintf("{%s, and %d more}", strings.Join(fields[:shown], ", "), len(fields)-shown)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// settle gives a type to a variable that no parameter has given one: the source's
// of the same name, or the source's with the same fields, or else one of our own.
func (v *variable) settle(declared *debuginfo.Info) error {
	if v.spelling != "" {
		return nil
	}
	if v.isNumber() {
		v.spelling, v.layout = ownType(widened(v.Type))
		return nil
	}
	var namesakes []debuginfo.Type
	for _, t := range declared.Structs {
		leaves, err := t.Leaves()
		if err != nil {
			continue
		}
		sameName := func(leaf debuginfo.Leaf, lane workload.Lane) bool { return leaf.Name == lane.Name }
		if withoutSpaces(t.Name()) == withoutSpaces(plainName(v.Type.Name)) {
			return v.adopt(t, leaves, "the source has a type "+t.Name())
		}
		if slices.EqualFunc(leaves, v.Type.Lanes, sameName) {
			namesakes = append(namesakes, t)
		}
	}
	for _, t := range namesakes {
		leaves, _ := t.Leaves() // they have just been listed
		if v.adopt(t, leaves, "") == nil {
			return nil
		}
	}
	v.spelling, v.layout = ownType(widened(v.Type))
	return nil
}

var qualifiers = regexp.MustCompile(`^(struct |class )?(\w*::)*`)

// plainName returns a type's name without its namespaces.
func plainName(name string) string { return qualifiers.ReplaceAllString(name, "") }

func withoutSpaces(name string) string { return strings.ReplaceAll(name, " ", "") }
