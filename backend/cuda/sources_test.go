package cuda

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest"
)

func compileText(t *testing.T, source backend.Source) (build, error) {
	source.Name = "user.cu"
	source.Signatures = true
	return toolchain{compiler: testenv.NVRTC12(t), target: "sm_70"}.compile(source)
}

func TestSignaturesOfRealKernels(t *testing.T) {
	const kernel = "a::scale<float, N>"
	b, err := compileText(t, backend.Source{Kernels: []string{kernel}, Symbols: []string{"a::table"},
		Defines: []backend.Define{{Name: "N", Value: "4"}, {Name: "T", Value: "8"}}, Text: `
#include <cuda_runtime.h>
#include <stdio.h>
#include <cmath>
#include <cstdint>
#include <float.h>
#include <limits.h>
#include <assert.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>
namespace a {
__constant__ float table[T];
struct pair { int x; char y; };
template <typename real, int n>
__global__ void scale(const real *__restrict__ in, __half *out, uint64_t count, pair p, float3 v) {
    assert(count < INT_MAX);
    *out = std::sqrt(M_PI) * FLT_MAX * table[n];
}
}`})
	want := []backend.Param{{Type: "float", Pointer: true, Bytes: 8}, {Type: "__half", Pointer: true, Bytes: 8},
		{Type: "unsigned long long", Bytes: 8}, {Type: "a::pair", Bytes: 8}, {Type: "float3", Bytes: 12}}
	if err != nil || b.Log != "" || !slices.Equal(b.params(kernel), want) || b.Lowered["&a::table"] == "" {
		t.Errorf("%v\n%s\n%+v\n%v", err, b.Log, b.params(kernel), b.Lowered)
	}
}

const withHostCode = `#include <vector>
#include "local.h"
__constant__ int table[2];
template <int n> __global__ void fill(int *y) { y[0] = n + LOCAL + table[0]; }

int main() {
    fill<1><<<1, 1>>>(nullptr);
}`

func TestHostCodeGoesToNVCC(t *testing.T) {
	testenv.Program(t, "nvcc")
	folder := filepath.Join(t.TempDir(), "a b,$(touch oops)")
	ok(t, os.Mkdir(folder, 0o755))
	ok(t, os.WriteFile(filepath.Join(folder, "local.h"), []byte("#define LOCAL 1\n"), 0o644))
	source := backend.Source{
		Text: withHostCode, Kernels: []string{"fill<2>"}, Symbols: []string{"table"}, Include: []string{folder},
	}
	b, err := compileText(t, source)
	if err != nil || len(b.CUBIN) == 0 || !strings.HasPrefix(b.Compiler, "nvcc 1") || b.Lowered["&table"] != "table" ||
		!slices.Equal(b.params("fill<2>"), []backend.Param{{Type: "int", Pointer: true, Bytes: 8}}) {
		t.Errorf("%#v %s %v", err, b.Compiler, b.Lowered)
	}
	source.Options = []string{"--ftz=$(true)"}
	if _, err := compileText(t, source); err == nil {
		t.Error("an option for a shell was passed on")
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	t.Setenv(nvrtc.NVCCEnvVar, "none")
	for text, want := range map[string]string{
		withHostCode: "fence off lines 1 (vector, and any other header for the host), " +
			"6-8 (main) with #ifndef __CUDACC_RTC__",

		"__global__ void fill() {}\nvoid helper() {\n}": "fence off lines 2-3 (helper)",

		"// texture<float>\ntexture<float, 2> image;": "user.cu(2): error: texture references were removed in CUDA 12",
		"#include \"absent.h\"":                       "user.cu(1): error: absent.h was not found",
		"__global__ void full() {}":                   "it does not define fill; its kernels are: full",
		"__global__ void fill() {\n int x = y; }":     "user.cu(2): error: identifier \"y\" is undefined",

		"#ifndef __CUDACC_RTC__\nint main() {}\n#endif\n__device__ int f(;": "user.cu(4): error",
	} {
		_, err := compileText(t, backend.Source{Text: text, Kernels: []string{"fill"}})
		if _, ok := errors.AsType[*backend.BuildError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %#v, want %q", err, want)
		}
	}
}

func TestExamplesCompileForOldCards(t *testing.T) {
	paths, _ := filepath.Glob("../../examples/*/*.yaml")
	if len(paths) < 10 {
		t.Fatal("the examples are missing")
	}
	for _, path := range paths {
		w, err := manifest.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		w.Variants = slices.DeleteFunc(w.Variants, func(v workload.Variant) bool { return !v.Has(backend.CUDA) })
		for _, source := range sources(t, w) {
			if _, err := (toolchain{compiler: testenv.NVRTC12(t), target: "sm_52"}).compile(source); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
