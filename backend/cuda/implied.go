package cuda

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/cdecl"
)

// implied is a definition of some names. In it, $0 is the name.
type implied struct {
	names      *regexp.Regexp
	definition string
}

// impliedNames are what code that was written for nvcc uses with no header of its own, or by way of one for the host.
var impliedNames = []implied{
	{whole(`uint`), "typedef unsigned int uint;"},
	{whole(`ushort`), "typedef unsigned short ushort;"},
	{whole(`ulong`), "typedef unsigned long ulong;"},
	{whole(`u?int(8|16|32|64|ptr)_t|U?INT(8|16|32|64)_(MIN|MAX|C)|SIZE_MAX`), "#include <stdint.h>"},
	{whole(`CHAR_BIT|[SU]?(CHAR|SHRT|INT|LONG|LLONG)_(MIN|MAX)`), "#include <limits.h>"},
	{whole(`(FLT|DBL)_(MIN|MAX|EPSILON)`), "#include <float.h>"},
	{whole(`M_(PI|[12]_PI|PI_[24]|2_SQRTPI|E|LN2|LN10|LOG2E|LOG10E|SQRT2|SQRT1_2)`), "#include <math.h>"},
	{whole(`INFINITY|NAN|HUGE_VALF?`), "#include <math.h>"},
	{whole(`register`), "#define register"}, // which C++17 removed
	{whole(`saturate`), "#define $0(x) __saturatef(x)"},
	{whole(`syncthreads|u?mul24|float_as_u?int|u?int_as_float`), "#define $0(...) __$0(__VA_ARGS__)"},
	{whole(`__shfl(_up|_down|_xor)?|__ballot`), fromV100("#define $0(...) $0_sync(__activemask(), __VA_ARGS__)")},
	// The toolkit's C++ library has types of these names, which a macro with parameters would break.
	{whole(`__any|__all`), fromV100("#define $0 $0_active\n" +
		"__device__ inline int $0_active(int vote) { return $0_sync(__activemask(), vote); }")},
	{whole(`CUT_BANK_CHECKER`), "#define $0(array, index) array[index]"},
	{whole(`RAND_MAX`), "#include <stdlib.h>"},
	{whole(`CUDA_VERSION`), "#include <cuda.h>"},
	{whole(`CU(tex|surf)Object|CUdeviceptr`), "typedef unsigned long long $0;"},
	{whole(`__half2?|half2?`), ifPresent("cuda_fp16.h")},
	{whole(`(__)?nv_bfloat162?`), ifPresent("cuda_bf16.h")},
	{whole(`(make_)?cu(Float|Double)?Complex|cuC(add|sub|mul|div|abs|real|imag|onj|fma)f?`), ifPresent("cuComplex.h")},
	{whole(`cufftComplex`), ifPresent("cuComplex.h") + "\ntypedef float2 $0;"},
	{whole(`cufftDoubleComplex`), ifPresent("cuComplex.h") + "\ntypedef double2 $0;"},
	{whole(`cufftReal|GLfloat`), "typedef float $0;"},
	{whole(`cufftDoubleReal|GLdouble`), "typedef double $0;"},
	{whole(`GLuint`), "typedef unsigned int $0;"},
	{whole(`GLint`), "typedef int $0;"},
	{whole(`GLubyte`), "typedef unsigned char $0;"},
}

// maskless matches the warp's functions that went with the V100, whose threads no longer run in step.
var maskless = whole(`__(shfl(_up|_down|_xor)?|any|all|ballot)`)

// noteOnMasks warns that those functions were replaced, if they were.
func (d deviceCode) noteOnMasks() string {
	isUsed := func(t cdecl.Token) bool { return d.cut.Names[t.Text] && maskless.MatchString(t.Text) }
	i := slices.IndexFunc(d.Tokens, isUsed)
	if i < 0 || d.Declares(d.Tokens[i].Text) {
		return ""
	}
	if removed, _ := d.Constant("__CUDA_ARCH__ >= 700"); removed == 0 {
		return ""
	}
	t := d.Tokens[i]
	return fmt.Sprintf("%s(%d): warning: this card has no %s, so it is compiled as %[3]s_sync(__activemask(), ...)\n",
		t.File, t.Line, t.Text)
}

// standardNames are the parts of C++'s library that device code can use.
var standardNames = []implied{
	{whole(strings.ReplaceAll(mathFunctions, " ", "|")), "#include <cmath>"},
	{whole(`u?int(8|16|32|64|ptr)_t`), "#include <cstdint>"},
	{whole(`size_t|ptrdiff_t|printf`), "#include <cstddef>"},
	{whole(`memcpy|memset`), inStd("$0")},
	{whole(`min`), "namespace std { template <class T> __device__ constexpr const T &min(const T &a, const T &b) " +
		"{ return b < a ? b : a; } }"},
	{whole(`max`), "namespace std { template <class T> __device__ constexpr const T &max(const T &a, const T &b) " +
		"{ return a < b ? b : a; } }"},
	{whole(`numeric_limits`), fromToolkit("limits")},
	{whole(`is_(same|integral|floating_point|signed|unsigned|arithmetic|pointer|base_of|convertible|const)(_v)?|` +
		`(enable_if|conditional|decay|common_type|remove_(cv|const|reference|pointer)|make_(un)?signed)(_t)?|` +
		`integral_constant|true_type|false_type|declval`), fromToolkit("type_traits")},
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile("^(?:" + pattern + ")$") }

func fromV100(code string) string { return "#if __CUDA_ARCH__ >= 700\n" + code + "\n#endif" }

func ifPresent(header string) string {
	return "#if __has_include(<" + header + ">)\n#include <" + header + ">\n#endif"
}

func fromToolkit(header string) string {
	return fmt.Sprintf(`#if __has_include(<cuda/std/%[1]s>)
#include <cuda/std/%[1]s>
namespace std { using ::cuda::std::$0; }
#endif`, header)
}

// define returns what a table has for those of some names that the source does not declare.
func (p *parsed) define(names map[string]bool, table []implied) string {
	var definitions []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		for _, entry := range table {
			if !entry.names.MatchString(name) || p.Declares(name) || p.Declares("std::"+name) {
				continue
			}
			definition := strings.ReplaceAll(entry.definition, "$0", name) + "\n"
			if !slices.Contains(definitions, definition) {
				definitions = append(definitions, definition)
			}
		}
	}
	return strings.Join(definitions, "")
}
