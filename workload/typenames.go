package workload

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// otherNames gives each kind's names in C, CUDA and NumPy. NumPy's int8 and int16 would be OpenCL's vectors.
var otherNames = map[Kind][]string{
	Char:   {"signed char", "int8_t"},
	UChar:  {"unsigned char", "uint8_t", "bool"},
	Short:  {"short int", "int16_t"},
	UShort: {"unsigned short", "unsigned short int", "uint16_t"},
	Int:    {"signed", "signed int", "int32_t", "int32"},
	UInt:   {"unsigned", "unsigned int", "uint32_t", "uint32"},
	Long:   {"long int", "long long", "long long int", "longlong", "int64_t", "int64", "ptrdiff_t"},
	ULong: {
		"unsigned long", "unsigned long int", "unsigned long long", "unsigned long long int",
		"ulonglong", "uint64_t", "uint64", "size_t",
	},
	Float:  {"float32"},
	Double: {"float64"},
}

var vectorName = regexp.MustCompile(`^([a-z]+)(2|3|4|8|16)$`)

// ParseType returns the number or vector of a given name, as an API's language
// lays it out: one with [backend.Language.PaddedVectors] pads three lanes to four.
func ParseType(name string, api backend.API) (Type, bool) {
	name = strings.Join(strings.Fields(name), " ")
	name = strings.TrimPrefix(name, "std::")
	if kind, ok := parseKind(name); ok {
		return Vector(kind, 1), true
	}
	m := vectorName.FindStringSubmatch(name)
	if m == nil {
		return Type{}, false
	}
	kind, ok := parseKind(m[1])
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
