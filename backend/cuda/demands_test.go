package cuda

import (
	"reflect"
	"slices"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/testenv"
)

func TestDemandsAreReadFromEachKernelsOwnCode(t *testing.T) {
	built, err := toolchain{compiler: testenv.NVRTC12(t), target: "sm_70"}.compile(backend.Source{
		Name: "k.cu", Kernels: []string{"plain", "grid", "images"}, Signatures: true, LineInfo: true,
		Text: `#include <cooperative_groups.h>
namespace n { __device__ cudaTextureObject_t table; }
extern __shared__ int room[];
__global__ void plain(int *y) { *y = cooperative_groups::this_grid().thread_rank(); }
__global__ void grid(int **y) { cooperative_groups::this_grid().sync(); *y = new int[room[threadIdx.x]]; }
__noinline__ __device__ float face(float x, cudaTextureObject_t t) { return texCubemap<float>(t, x, 0, 1); }
__global__ void images(cudaTextureObject_t a, cudaTextureObject_t b, cudaSurfaceObject_t c, size_t n, cudaTextureObject_t d) {
    surf1DLayeredwrite(face(n, d) + tex3D<float>(n ? a : b, 1, 2, 3) + tex1Dfetch<int>(n::table, n), c, 0, 1);
}`,
	})
	ok(t, err)
	none := map[string]backend.ImageUse{}
	for kernel, want := range map[string]backend.Demands{
		"plain":  {Images: none},
		"grid":   {Images: none, Cooperative: true, Heap: true, LocalMemory: true},
		"images": {Images: map[string]backend.ImageUse{"n::table": {Form: backend.ImageBuffer, Sees: backend.Integers}}},
	} {
		if got := built.signature(kernel).demands; !reflect.DeepEqual(got, want) {
			t.Errorf("%s demands %+v, want %+v", kernel, got, want)
		}
	}
	var uses []backend.ImageUse
	for _, p := range built.signature("images").params {
		uses = append(uses, p.Image)
	}
	volume := backend.ImageUse{Form: backend.Image3D, Sees: backend.Reals}
	want := []backend.ImageUse{
		volume, volume, {Form: backend.Image1DLayered, Writes: true}, {}, {Form: backend.ImageCubemap, Sees: backend.Reals},
	}
	if !slices.Equal(uses, want) {
		t.Errorf("the parameters' uses are %+v", uses)
	}
}
