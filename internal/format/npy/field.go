package npy

import (
	"fmt"

	"github.com/twinbench/twinbench/workload"
)

// The letters by which a dtype names its class.
const (
	classFloat   = "f"
	classInt     = "i"
	classUint    = "u"
	classBool    = "b"
	classComplex = "c"
	classPadding = "V"
)

// field is a number in an item of the file, or padding.
type field struct {
	name  string // its path in the item
	class string
	bytes int64
	big   bool // its most significant byte comes first
}

func fieldOf(kind workload.Kind) field {
	switch {
	case kind.Real():
		return field{class: classFloat, bytes: kind.Bytes()}
	case kind.Unsigned():
		return field{class: classUint, bytes: kind.Bytes()}
	}
	return field{class: classInt, bytes: kind.Bytes()}
}

func (f field) isPadding() bool { return f.class == classPadding }

// suits reports whether the field can be read as a kind of number.
func (f field) suits(kind workload.Kind) bool {
	want := fieldOf(kind)
	if f.bytes != want.bytes {
		return false
	}
	switch {
	case kind == workload.BFloat16: // its bits
		return f.class == classUint || f.class == classInt
	case f.class == classFloat && f.bytes == 2: // an integer may carry a half's bits
		return true
	case f.class == classBool:
		return !kind.Real()
	}
	return f.class == want.class
}

// String returns NumPy's name for the field.
func (f field) String() string {
	switch f.class {
	case classFloat:
		return fmt.Sprint("float", 8*f.bytes)
	case classInt:
		return fmt.Sprint("int", 8*f.bytes)
	case classUint:
		return fmt.Sprint("uint", 8*f.bytes)
	case classBool:
		return "bool"
	}
	return fmt.Sprintf("%s%d, which is not a number", f.class, f.bytes)
}
