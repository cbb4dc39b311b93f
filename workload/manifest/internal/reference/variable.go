package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/debuginfo"
	"github.com/twinbench/twinbench/workload"
)

// variable is an argument as the call sees it.
//
// The numbers of a struct must be the manifest's, in its order. Their offsets
// need not be: the data is laid out afresh, as the source's compiler wants it.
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

var cNames = map[workload.Kind]string{
	workload.Char: "char", workload.UChar: "unsigned char",
	workload.Short: "short", workload.UShort: "unsigned short",
	workload.Int: "int", workload.UInt: "unsigned",
	workload.Long: "long", workload.ULong: "unsigned long",
	workload.Float: "float", workload.Double: "double",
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
	if v.spelling == "" && !v.isNumber() {
		v.spelling, v.layout = ownStruct(v.Type)
	}
	return nil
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
func (v *variable) checkNumber(u use) error {
	leaves, err := u.param.Type.Element().Leaves()
	if u.whole && err == nil && len(leaves) == 1 && v.Type.Lanes[0].Kind.Real() && !leaves[0].Real {
		return v.misplaced(u)
	}
	return nil
}

// isRunOf reports whether both are numbers of one kind without gaps, as are float2 and float.
func (v *variable) isRunOf(leaves []debuginfo.Leaf, size int64) bool {
	kind := v.Type.Uniform()
	differs := func(leaf debuginfo.Leaf) bool { return !suits(leaf, kind) }
	eitherIsNumber := v.isNumber() || len(leaves) == 1
	return eitherIsNumber && !slices.ContainsFunc(leaves, differs) && size == int64(len(leaves))*kind.Bytes()
}

func suits(leaf debuginfo.Leaf, kind workload.Kind) bool {
	return leaf.Bytes == kind.Bytes() && leaf.Real == kind.Real()
}

// adopt makes one of the source's types the variable's, if they have the same numbers.
func (v *variable) adopt(t debuginfo.Type, leaves []debuginfo.Leaf, who string) error {
	if len(leaves) != len(v.Type.Lanes) {
		return v.mismatch(who, leaves)
	}
	layout := workload.Type{Name: v.Type.Name, Lanes: slices.Clone(v.Type.Lanes), Stride: t.Size()}
	for i, lane := range layout.Lanes {
		elsewhere := slices.IndexFunc(leaves, func(leaf debuginfo.Leaf) bool { return leaf.Name == lane.Name })
		moved := elsewhere >= 0 && elsewhere != i
		if moved || !suits(leaves[i], lane.Kind) {
			return v.mismatch(who, leaves)
		}
		layout.Lanes[i].Offset = leaves[i].Offset
	}
	if v.spelling == "" {
		v.spelling = t.Spelling()
		v.layout = layout
	}
	if v.layout.Stride != layout.Stride || !slices.Equal(v.layout.Lanes, layout.Lanes) {
		return fmt.Errorf("%s, which is laid out otherwise than where %s is first passed", who, v.Name)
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
		v.spelling = cNames[v.Type.Lanes[0].Kind]
		v.layout = v.Type
		return nil
	}
	var namesakes []debuginfo.Type
	for _, t := range declared.Structs {
		leaves, err := t.Leaves()
		if err != nil {
			continue
		}
		sameName := func(leaf debuginfo.Leaf, lane workload.Lane) bool { return leaf.Name == lane.Name }
		if t.Name() == v.Type.Name {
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
	v.spelling, v.layout = ownStruct(v.Type)
	return nil
}

// ownStruct returns a struct that has a type's lanes, and its layout.
func ownStruct(t workload.Type) (spelling string, layout workload.Type) {
	layout = workload.Type{Name: t.Name, Lanes: slices.Clone(t.Lanes)}
	spelling, layout.Stride, _ = placeLanes(layout.Lanes, 0)
	return spelling, layout
}

// placeLanes spells the struct of lanes whose names agree in their first parts, and sets their offsets within it.
func placeLanes(lanes []workload.Lane, parts int) (spelling string, size, alignment int64) {
	if len(strings.Split(lanes[0].Name, ".")) == parts {
		kind := lanes[0].Kind
		lanes[0].Offset = 0
		return cNames[kind], kind.Bytes(), kind.Bytes()
	}
	memberOf := func(lane workload.Lane) string { return strings.Split(lane.Name, ".")[parts] }
	spelling = "struct { "
	for len(lanes) > 0 {
		name := memberOf(lanes[0])
		end := slices.IndexFunc(lanes, func(lane workload.Lane) bool { return memberOf(lane) != name })
		if end < 0 {
			end = len(lanes)
		}
		member, memberSize, memberAlignment := placeLanes(lanes[:end], parts+1)
		size = roundUp(size, memberAlignment)
		for i := range end {
			lanes[i].Offset += size
		}
		spelling += member + " " + name + "; "
		size += memberSize
		alignment = max(alignment, memberAlignment)
		lanes = lanes[end:]
	}
	return spelling + "}", roundUp(size, alignment), alignment
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }
