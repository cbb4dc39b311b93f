package debuginfo

import (
	"debug/dwarf"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Type is a type of C or C++. The zero value is void.
type Type struct{ entry *entry }

var (
	qualifierTags = []dwarf.Tag{dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType}
	referenceTags = []dwarf.Tag{dwarf.TagReferenceType, dwarf.TagRvalueReferenceType}
	structTags    = []dwarf.Tag{dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType}
)

func (t Type) is(tags ...dwarf.Tag) bool {
	return t.entry != nil && slices.Contains(tags, t.entry.Tag)
}

func (t Type) inner() Type { return t.entry.typeOf() }

// plain returns the type behind any qualifiers and typedefs.
func (t Type) plain() Type {
	for t.is(qualifierTags...) || t.is(dwarf.TagTypedef) {
		t = t.inner()
	}
	return t
}

// IsVoid reports whether the type is void.
func (t Type) IsVoid() bool { return t.plain().entry == nil }

// IsPointer reports whether the type is a pointer, as an array parameter is.
func (t Type) IsPointer() bool { return t.plain().is(dwarf.TagPointerType) }

// IsReference reports whether the type is a reference of C++.
func (t Type) IsReference() bool { return t.plain().is(referenceTags...) }

func (t Type) isNamedStruct() bool {
	return (t.is(dwarf.TagTypedef) || t.is(structTags...)) && t.Name() != "" && t.plain().is(structTags...)
}

// isArray is false for a compiler's vector, which is a value.
func (t Type) isArray() bool {
	const vectorAttribute = 0x2107
	return t.is(dwarf.TagArrayType) && t.entry.Val(vectorAttribute) == nil
}

// Element returns what a pointer or a reference leads to, within any arrays, or else the type. It has no qualifiers.
func (t Type) Element() Type {
	if t.IsPointer() || t.IsReference() {
		t = t.plain().inner()
	}
	for t.plain().isArray() {
		t = t.plain().inner()
	}
	for t.is(qualifierTags...) {
		t = t.inner()
	}
	return t
}

// Name returns the type's own name, or "".
func (t Type) Name() string {
	if t.entry == nil {
		return "void"
	}
	return t.entry.name()
}

// Spelling returns how the end of the file can name a type that has a name.
func (t Type) Spelling() string {
	name := t.Name()
	for scope := t.entry.parent; scope != nil && scope.Tag != dwarf.TagCompileUnit; scope = scope.parent {
		if scope.name() != "" {
			name = scope.name() + "::" + name
		}
	}
	switch {
	case t.is(dwarf.TagUnionType):
		return "union " + name
	case t.is(dwarf.TagEnumerationType) && !t.hasTypedefName():
		return "enum " + name
	case t.is(structTags...) && !t.hasTypedefName():
		return "struct " + name
	}
	return name
}

// hasTypedefName reports whether a struct of C++ has no name but the one that a typedef lends it.
func (t Type) hasTypedefName() bool {
	const linkageName = 0x6e
	return t.entry.Val(linkageName) != nil
}

// String spells the type for a message.
func (t Type) String() string {
	switch {
	case t.is(dwarf.TagPointerType):
		return t.inner().String() + "*"
	case t.is(referenceTags...):
		return t.inner().String() + "&"
	case t.is(dwarf.TagArrayType):
		return t.inner().String() + "[]"
	case t.is(qualifierTags...):
		return t.inner().String()
	}
	return t.Name()
}

// Size returns the type's bytes, or 0 if they are not known.
func (t Type) Size() int64 {
	t = t.plain()
	if t.entry == nil {
		return 0
	}
	if !t.is(dwarf.TagArrayType) {
		size, _ := t.entry.number(dwarf.AttrByteSize)
		return size
	}
	return t.length() * t.inner().Size()
}

// length returns the elements of an array, in all its dimensions.
func (t Type) length() int64 {
	length := int64(1)
	dims, _ := t.Array()
	for _, count := range dims {
		length *= count
	}
	return length
}

// Leaf is one number within a type.
type Leaf struct {
	Name          string // as in pts[2].x; empty if the type is the number
	TypeName      string
	Real          bool
	Offset, Bytes int64
}

const maxLeaves = 1 << 16

// Leaves returns the numbers of which a type is made. A union counts as its first member.
func (t Type) Leaves() ([]Leaf, error) {
	var leaves []Leaf
	err := t.addLeaves(&leaves, "", 0)
	return leaves, err
}

func (t Type) addLeaves(leaves *[]Leaf, name string, offset int64) error {
	t = t.plain()
	switch {
	case len(*leaves) > maxLeaves:
		return fmt.Errorf("it is over the limit of %d numbers in an element", maxLeaves)
	case t.is(dwarf.TagBaseType, dwarf.TagEnumerationType):
		*leaves = append(*leaves, t.numbers(strings.TrimPrefix(name, "."), offset)...)
		return nil
	case t.is(dwarf.TagArrayType):
		return t.addElements(leaves, name, offset)
	case t.is(structTags...) && t.entry.Val(dwarf.AttrDeclaration) == nil:
		return t.addMembers(leaves, name, offset)
	case name == "":
		return errors.New("its elements are not numbers, so the call must make them")
	}
	return fmt.Errorf("its member %s is not a number, so the call must make it", strings.TrimPrefix(name, "."))
}

// numbers returns the leaf of a number, or the two of a complex one.
func (t Type) numbers(name string, offset int64) []Leaf {
	encoding, _ := t.entry.number(dwarf.AttrEncoding)
	leaf := Leaf{Name: name, TypeName: t.Name(), Real: encoding == realEncoding, Offset: offset, Bytes: t.Size()}
	if encoding != complexEncoding {
		return []Leaf{leaf}
	}
	leaf.Real = true
	leaf.Bytes /= 2
	imaginary := leaf
	imaginary.Offset += leaf.Bytes
	return []Leaf{leaf, imaginary}
}

func (t Type) addElements(leaves *[]Leaf, name string, offset int64) error {
	dims, element := t.Array()
	for i := range min(t.length(), maxLeaves+2) {
		indices, rest := "", i
		for _, count := range slices.Backward(dims) {
			indices = fmt.Sprintf("[%d]%s", rest%count, indices)
			rest /= count
		}
		if err := element.addLeaves(leaves, name+indices, offset+i*element.Size()); err != nil {
			return err
		}
	}
	return nil
}

func (t Type) addMembers(leaves *[]Leaf, name string, offset int64) error {
	for _, member := range t.Members() {
		if member.BitField {
			return fmt.Errorf("its member %s is a bit-field", member.Name)
		}
		path := strings.TrimSuffix(name+"."+member.Name, ".")
		if err := member.Type.addLeaves(leaves, path, offset+member.Offset); err != nil {
			return err
		}
		if t.IsUnion() {
			break
		}
	}
	return nil
}
