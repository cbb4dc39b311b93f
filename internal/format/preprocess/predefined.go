package preprocess

import (
	"runtime"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// NVCCMacros are defined as 1 by nvcc on this system, and not by NVRTC. CUDA C++ is read with them.
var NVCCMacros = append([]string{"__NVCC__"}, map[string][]string{
	"linux":   {"__linux__", "__linux", "__unix__"},
	"windows": {"_WIN32"},
}[runtime.GOOS]...)

// predefinedMacros are what a language's compilers define for a recent GPU, by the extension of its files.
var predefinedMacros = map[string]string{
	backend.CUDACpp.Extension: `__cplusplus=201703L __CUDACC__=1 __CUDACC_RTC__=1 __CUDA_ARCH__=900
		__CUDACC_VER_MAJOR__=12 __CUDACC_VER_MINOR__=9 CUDART_VERSION=12090 CUDA_VERSION=12090 __LP64__=1
		__CUDA_RUNTIME_H__= __DRIVER_TYPES_H__= __VECTOR_TYPES_H__= ` + strings.Join(NVCCMacros, "=1 ") + "=1",
	backend.OpenCLC.Extension: `__OPENCL_VERSION__=300 __OPENCL_C_VERSION__=120 __ENDIAN_LITTLE__=1 __IMAGE_SUPPORT__=1
		CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300
		cl_khr_fp64=1 cl_khr_byte_addressable_store=1 cl_khr_3d_image_writes=1
		cl_khr_global_int32_base_atomics=1 cl_khr_global_int32_extended_atomics=1
		cl_khr_local_int32_base_atomics=1 cl_khr_local_int32_extended_atomics=1
		cl_khr_int64_base_atomics=1 cl_khr_int64_extended_atomics=1`,
}

func predefined(language backend.Language) []backend.Define {
	var defines []backend.Define
	for definition := range strings.FieldsSeq(predefinedMacros[language.Extension]) {
		name, value, _ := strings.Cut(definition, "=")
		defines = append(defines, backend.Define{Name: name, Value: value})
	}
	return defines
}
