package workload

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// otherNames gives each kind's names in C, CUDA and NumPy. NumPy's int8, int16 and float16 are OpenCL's vectors.
var otherNames = map[Kind][]string{
	Char:   {"signed char", "int8_t"},
	UChar:  {"unsigned char", "uint8_t", "bool"},
	Short:  {"short int", "int16_t"},
	UShort: {"unsigned short", "unsigned short int", "uint16_t"},
	Int:    {"signed", "signed int", "int32_t", "int32"},
	UInt:   {"unsigned", "unsigned int", "uint32_t", "uint32"},
	Long:   {"long int", "long long", "long long int", "longlong", "int64_t", "int64", "ptrdiff_t", "clock_t"},
	ULong: {
		"unsigned long", "unsigned long int", "unsigned long long", "unsigned long long int",
		"ulonglong", "uint64_t", "uint64", "size_t",
	},
	Float:  {"float32"},
	Double: {"float64"},

	Half:     {"__half", "nv_half", "__nv_half", "_Float16", "fp16"},
	BFloat16: {"__nv_bfloat16", "nv_bfloat16", "__bf16", "bf16"},
}

// complexNames gives the names of each kind's complex numbers, the usual one first.
var complexNames = map[Kind][]string{
	Float:  {"cuComplex", "cuFloatComplex", "cufftComplex", "complex64"},
	Double: {"cuDoubleComplex", "cufftDoubleComplex", "complex128"},
}

// Complex reports whether the type is a complex number, whose lanes x and y are the real and the imaginary part.
func (t Type) Complex() bool { return slices.Contains(complexNames[t.Uniform()], t.Name) }

var vectorName = regexp.MustCompile(`^([a-z_]+|[a-z_]*bfloat16x?)(2|3|4|8|16)$`)

// ParseType returns the number, vector or complex number of a given name, as an API's language
// lays it out: one with [backend.Language.PaddedVectors] pads three lanes to four.
func ParseType(name string, api backend.API) (Type, bool) {
	name = strings.Join(strings.Fields(name), " ")
	name = strings.TrimPrefix(name, "std::")
	if kind, ok := parseKind(name); ok {
		return Vector(kind, 1), true
	}
	for kind, names := range complexNames {
		if slices.Contains(names, name) {
			t := Vector(kind, 2)
			t.Name = names[0]
			return t, true
		}
	}
	m := vectorName.FindStringSubmatch(name)
	if m == nil {
		return Type{}, false
	}
	kind, ok := parseKind(strings.TrimSuffix(m[1], "x"))
	if !ok {
		return Type{}, false
	}
	lanes, _ := strconv.Atoi(m[2])
	t := Vector(kind, lanes)
	if lanes == 3 && api.Language().PaddedVectors {
		t.Stride = 4 * kind.Bytes()
	}
	return t, true
}

func parseKind(name string) (Kind, bool) {
	for kind, others := range otherNames {
		if name == string(kind) || slices.Contains(others, name) {
			return kind, true
		}
	}
	return "", false
}
