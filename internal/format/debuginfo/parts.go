package debuginfo

import (
	"debug/dwarf"
	"encoding/binary"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// The encodings of base types.
const (
	booleanEncoding      = 2
	complexEncoding      = 3
	realEncoding         = 4
	unsignedEncoding     = 7
	unsignedCharEncoding = 8
)

// Class is what a number is.
type Class int

// The classes.
const (
	NoNumber Class = iota
	Signed
	Unsigned
	Real
	Boolean
)

// Class returns the class of a number or an enumeration. One whose underlying type is not told is signed.
func (t Type) Class() Class {
	t = t.plain()
	switch {
	case t.is(dwarf.TagEnumerationType) && t.inner().IsVoid():
		return Signed
	case t.is(dwarf.TagEnumerationType):
		return t.inner().Class()
	case !t.is(dwarf.TagBaseType):
		return NoNumber
	}
	switch encoding, _ := t.entry.number(dwarf.AttrEncoding); encoding {
	case booleanEncoding:
		return Boolean
	case complexEncoding:
		return NoNumber
	case realEncoding:
		return Real
	case unsignedEncoding, unsignedCharEncoding:
		return Unsigned
	}
	return Signed
}

// PlainName returns the name of the type behind any typedefs.
func (t Type) PlainName() string { return t.plain().Name() }

// IsRecord reports whether the type is a struct, a class or a union.
func (t Type) IsRecord() bool { return t.plain().is(structTags...) }

// IsUnion reports whether the type is a union.
func (t Type) IsUnion() bool { return t.plain().is(dwarf.TagUnionType) }

// Array returns the lengths and the element of an array, and no lengths for any other type.
func (t Type) Array() (dims []int64, element Type) {
	t = t.plain()
	if !t.is(dwarf.TagArrayType) {
		return nil, t
	}
	for _, dimension := range t.entry.children {
		count, _ := dimension.number(dwarf.AttrCount)
		if last, ok := dimension.number(dwarf.AttrUpperBound); ok {
			count = last + 1
		}
		dims = append(dims, count)
	}
	return dims, t.inner()
}

// Member is a data member or a base of a record.
type Member struct {
	Name     string // empty for a base, and for an anonymous struct or union
	Type     Type
	Offset   int64
	BitField bool
}

// basePrefix starts the name of the member as which NVIDIA's compilers describe a base.
const basePrefix = "__b_"

// Members returns what a record holds, in the order of its declaration.
func (t Type) Members() []Member {
	var members []Member
	for _, e := range t.plain().entry.children {
		isData := e.Tag == dwarf.TagMember && e.Val(dwarf.AttrDeclaration) == nil
		if !isData && e.Tag != dwarf.TagInheritance {
			continue
		}
		m := Member{Name: e.name(), Type: e.typeOf(), Offset: e.offset(), BitField: e.Val(dwarf.AttrBitSize) != nil}
		if strings.HasPrefix(m.Name, basePrefix) {
			m.Name = ""
		}
		members = append(members, m)
	}
	return members
}

// offset returns a member's place. DWARF 2 gives it as one operation that adds a constant.
func (e *entry) offset() int64 {
	if operation, ok := e.Val(dwarf.AttrDataMemberLoc).([]byte); ok && len(operation) > 1 {
		n, _ := binary.Uvarint(operation[1:])
		return int64(n)
	}
	n, _ := e.number(dwarf.AttrDataMemberLoc)
	return n
}

// Enumerator is a named value of an enumeration.
type Enumerator struct {
	Name  string // without any namespace
	Value int64
}

// Enumerators returns the values of an enumeration, or nil for any other type.
func (t Type) Enumerators() []Enumerator {
	t = t.plain()
	if !t.is(dwarf.TagEnumerationType) {
		return nil
	}
	var all []Enumerator
	for _, e := range t.entry.children {
		name := demangle.Filter(e.name()) // as NVIDIA's compilers give it
		value, _ := e.number(dwarf.AttrConstValue)
		all = append(all, Enumerator{Name: name[strings.LastIndex(name, ":")+1:], Value: value})
	}
	return all
}
