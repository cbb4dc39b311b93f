package workload

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// otherNames gives each kind's names in C, CUDA and NumPy. NumPy's int8 and int16 would be OpenCL's vectors.
var otherNames = map[Kind]string{
	Char:   "signed char,int8_t",
	UChar:  "unsigned char,uint8_t,bool",
	Short:  "short int,int16_t",
	UShort: "unsigned short,unsigned short int,uint16_t",
	Int:    "signed,signed int,int32_t,int32",
	UInt:   "unsigned,unsigned int,uint32_t,uint32",
	Long:   "long int,long long,long long int,longlong,int64_t,int64,ptrdiff_t",
	ULong:  "unsigned long,unsigned long int,unsigned long long,unsigned long long int,ulonglong,uint64_t,uint64,size_t",
	Float:  "float32",
	Double: "float64",
}

var vectorName = regexp.MustCompile(`^([a-z]+)(2|3|4|8|16)$`)

func parseKind(name string) Kind {
	for kind, others := range otherNames {
		if name == string(kind) || name != "" && strings.Contains(","+others+",", ","+name+",") {
			return kind
		}
	}
	return ""
}

// ParseType returns the number or vector of a given name, as an API lays it out: OpenCL pads three lanes to four.
func ParseType(name string, api backend.API) (Type, bool) {
	name = strings.TrimPrefix(strings.Join(strings.Fields(name), " "), "std::")
	kind, lanes := parseKind(name), 1
	if m := vectorName.FindStringSubmatch(name); kind == "" && m != nil {
		kind = parseKind(m[1])
		lanes, _ = strconv.Atoi(m[2])
	}
	if kind == "" || strings.Contains(name, ",") {
		return Type{}, false
	}
	t := Vector(kind, lanes)
	if lanes == 3 && api == backend.OpenCL {
		t.Stride = 4 * kind.Bytes()
	}
	return t, true
}

// Total returns the type that holds the total of each lane: the same lanes, as doubles.
func (t Type) Total() Type {
	total := Vector(Double, len(t.Lanes))
	for i, lane := range t.Lanes {
		total.Lanes[i].Name = lane.Name
	}
	return total
}
