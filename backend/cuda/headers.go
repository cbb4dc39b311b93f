package cuda

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

const integerTypes = `
typedef signed char int8_t; typedef short int16_t; typedef int int32_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t;
// The 64-bit types are as the toolkit has them under NVRTC.
typedef long long int64_t, intptr_t; typedef unsigned long long uint64_t, uintptr_t;`

const (
	integerNames  = "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t size_t"
	mathFunctions = "abs fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan atan2 " +
		"sinh cosh tanh erf erfc floor ceil round trunc fmod fmin fmax fma hypot isnan isinf isfinite"
)

var (
	stdintMacros = macros(
		"INT8_MAX 127", "INT8_MIN (-128)", "UINT8_MAX 255", "INT16_MAX 32767", "INT16_MIN (-32768)",
		"UINT16_MAX 65535", "INT32_MAX 2147483647", "INT32_MIN (-INT32_MAX-1)", "UINT32_MAX 4294967295U",
		"INT64_MAX 9223372036854775807LL", "INT64_MIN (-INT64_MAX-1)", "UINT64_MAX (~0ULL)", "SIZE_MAX (~0ULL)",
		"INT8_C(n) n", "INT16_C(n) n", "INT32_C(n) n", "INT64_C(n) n##LL",
		"UINT8_C(n) n", "UINT16_C(n) n", "UINT32_C(n) n##U", "UINT64_C(n) n##ULL",
	)
	limitsMacros = macros(
		"CHAR_BIT 8", "SCHAR_MAX 127", "SCHAR_MIN (-128)", "UCHAR_MAX 255", "SHRT_MAX 32767", "SHRT_MIN (-32768)",
		"USHRT_MAX 65535", "INT_MAX 2147483647", "INT_MIN (-INT_MAX-1)", "UINT_MAX 4294967295U",
		"LONG_MAX ((long)(~0UL/2))", "LONG_MIN (-LONG_MAX-1)", "ULONG_MAX (~0UL)",
		"LLONG_MAX 9223372036854775807LL", "LLONG_MIN (-LLONG_MAX-1)", "ULLONG_MAX (~0ULL)",
	)
	floatMacros = macros(
		"FLT_MAX 3.40282347e+38f", "FLT_MIN 1.17549435e-38f", "FLT_EPSILON 1.19209290e-7f",
		"DBL_MAX 1.7976931348623157e+308", "DBL_MIN 2.2250738585072014e-308", "DBL_EPSILON 2.2204460492503131e-16",
	)
	mathMacros = macros(
		"M_PI 3.14159265358979323846", "M_PI_2 (M_PI/2)", "M_PI_4 (M_PI/4)", "M_1_PI (1/M_PI)", "M_2_PI (2/M_PI)",
		"M_2_SQRTPI 1.12837916709551257390", "M_E 2.71828182845904523536", "M_LN2 0.69314718055994530942",
		"M_LN10 2.30258509299404568402", "M_LOG2E (1/M_LN2)", "M_LOG10E (1/M_LN10)",
		"M_SQRT2 1.41421356237309504880", "M_SQRT1_2 (M_SQRT2/2)", "INFINITY __int_as_float(0x7f800000)",
		"NAN __int_as_float(0x7fffffff)", "HUGE_VALF INFINITY", "HUGE_VAL ((double)INFINITY)",
	)
)

// standIns take the place of the host's headers, which NVRTC cannot read.
// It has their functions built in, so only types and constants are needed.
var standIns = func() map[string]string {
	headers := map[string]string{}
	add := func(names, text string) {
		for name := range strings.FieldsSeq(names) {
			headers[name] = "#pragma once\n" + text + "\n"
		}
	}
	add("cuda.h", macros("CUDA_VERSION CUDART_VERSION"))
	add("cub/cub.cuh", cubForKernels())
	add("cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h", "")
	add("string.h cstring assert.h cassert", "")
	add("stdio.h stdlib.h stddef.h", macros("NULL 0", "RAND_MAX 2147483647"))
	add("cstdio cstdlib cstddef", "#include <stddef.h>\n"+inStd("size_t ptrdiff_t printf abs"))
	add("stdint.h inttypes.h", integerTypes+stdintMacros)
	add("cstdint", "#include <stdint.h>\n"+inStd(integerNames))
	add("limits.h climits", limitsMacros)
	add("float.h cfloat", floatMacros)
	add("math.h", mathMacros)
	add("cmath", "#include <math.h>\n"+inStd(mathFunctions))
	for name, theirs := range map[string]string{
		"stdint.h": "cstdint", "inttypes.h": "cstdint",
		"limits.h": "climits", "climits": "climits",
		"float.h": "cfloat", "cfloat": "cfloat",
	} {
		headers[name] = toolkitFirst(theirs) + headers[name]
	}
	return headers
}()

// cubForKernels includes the parts of CUB that run within a kernel. The others need the host's library.
func cubForKernels() string {
	var text strings.Builder
	for part := range strings.FieldsSeq(`block/block_adjacent_difference block/block_discontinuity block/block_exchange
		block/block_histogram block/block_load block/block_merge_sort block/block_radix_sort block/block_reduce
		block/block_scan block/block_store warp/warp_exchange warp/warp_load warp/warp_merge_sort warp/warp_reduce
		warp/warp_scan warp/warp_store`) {
		text.WriteString(ifPresent("cub/"+part+".cuh") + "\n")
	}
	return text.String()
}

// toolkitFirst includes the toolkit's version of a header, which would otherwise define the same macros again later.
func toolkitFirst(header string) string {
	return fmt.Sprintf(`#if __has_include(<cuda/std/%[1]s>)
extern "C++" {
#include <cuda/std/%[1]s>
#include <cuda/std/climits>
}
#endif
`, header)
}

func macros(definitions ...string) string {
	var text strings.Builder
	for _, definition := range definitions {
		name, _, _ := strings.Cut(strings.Replace(definition, "(", " ", 1), " ")
		text.WriteString("\n#ifndef " + name + "\n#define " + definition + "\n#endif")
	}
	return text.String()
}

func inStd(names string) string {
	return "namespace std { using ::" + strings.Join(strings.Fields(names), "; using ::") + "; }"
}

// toolkitHeaders are those whose own variables and types have names such as N and T.
var toolkitHeaders = []string{
	"cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "curand_kernel.h", "cooperative_groups.h", "mma.h", "cuComplex.h",
}

// wrapper includes a header with macros hidden, unless another wrapper is hiding them already.
const wrapper = `#ifdef TWINBENCH_HIDING
#include "%[1]s"
#else
#define TWINBENCH_HIDING
%[2]s#include "%[1]s"
%[3]s#undef TWINBENCH_HIDING
#endif
`

// headersFor returns the stand-ins, and wrappers that hide a source's shortest macros from the toolkit's headers.
func headersFor(source backend.Source, toolkit []string) map[string]string {
	headers := maps.Clone(standIns)
	var hide, restore string
	for _, d := range source.Defines {
		if len(d.Identifier()) <= 2 {
			hide += fmt.Sprintf("#undef %s\n", d.Identifier())
			restore += fmt.Sprintf("#define %s %s\n", d.Name, d.Value)
		}
	}
	for _, folder := range slices.Backward(toolkit) {
		for _, name := range toolkitHeaders {
			path := filepath.Join(folder, name)
			if _, err := os.Stat(path); err == nil && hide != "" {
				headers[name] = fmt.Sprintf(wrapper, filepath.ToSlash(path), hide, restore)
			}
		}
	}
	return headers
}
