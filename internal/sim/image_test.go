package sim_test

import (
	"slices"
	"testing"

	"github.com/twinbench/twinbench/internal/sim"
	"github.com/twinbench/twinbench/internal/sim/arith"
)

const imageKernels = `#define KERNEL extern "C" __global__ void
KERNEL textures(cudaTextureObject_t flat, cudaTextureObject_t blended, cudaTextureObject_t layers, float *out) {
    out[0] = tex2D<float>(flat, 2.5f, 1.5f);
    out[1] = tex2D<float>(flat, 9, -1);
    out[2] = tex2D<float>(blended, 1, 1);
    out[3] = tex2D<float>(blended, 3, 0.5f);
    *(float4 *)(out + 4) = tex2Dgather<float4>(flat, 1, 1);
    out[8] = tex1DLayered<float>(flat, 1.5f, 1);
    out[9] = tex3D<short2>(layers, 0, 0, 2).y;
    out[10] = tex2DLayered<short2>(layers, 0, 0, 4).x;
    out[11] = texCubemap<short2>(layers, 0, -1, 0).x;
    out[12] = tex1Dfetch<float>(flat, 2);
}
KERNEL surfaces(cudaSurfaceObject_t s, float *out) {
    int t = threadIdx.x;
    surf2Dwrite(surf2Dread<float>(s, 4 * t, 0) + 100, s, 4 * t, 1);
    out[t] = surf2Dread<float>(s, 40, 0, cudaBoundaryModeClamp) + surf2Dread<float>(s, 0, 5, cudaBoundaryModeZero);
}
KERNEL racing(cudaSurfaceObject_t s, cudaTextureObject_t same) {
    surf2Dwrite(tex2D<float>(same, threadIdx.x ^ 1, 0), s, 4 * threadIdx.x, 0);
}`

func imageBench(t *testing.T) (*bench, sim.ImageSpec) {
	b := newBench(t, compile(t, "images.cu", imageKernels))
	rows := b.filled("rows", []float32{1, 2, 3, -1, 5, 6, 7, -1})
	return b, sim.ImageSpec{Memory: rows, Pitch: 16, Shape: sim.Dim3{3, 2}, Channels: 1, ChannelBytes: 4, Real: true}
}

func TestTexturesAreSampled(t *testing.T) {
	b, flat := imageBench(t)
	blended := flat
	blended.Linear, blended.Addressing[0] = true, arith.Border
	layers := sim.ImageSpec{Shape: sim.Dim3{1, 1, 6}, Channels: 2, ChannelBytes: 2, Signed: true}
	layers.Memory = b.filled("layers", []int16{0, 0, 10, -10, 20, -20, 30, -30, 40, -40, 50, -50})
	handle := func(spec sim.ImageSpec) uint64 { return must(b.NewImage(spec)).Handle() }
	result := b.run(t, "textures", sim.Launch{Args: args(handle(flat), handle(blended), handle(layers), b.b)})
	want := []float32{7, 3, 3.5, 1.5, 5, 6, 2, 1, 6, -20, 40, 30, 3}
	if got := contents[float32](b.b)[:len(want)]; !slices.Equal(got, want) || result.Findings != nil {
		t.Errorf("got %v, want %v\n%s", got, want, describe(result))
	}
}

func TestSurfacesAreChecked(t *testing.T) {
	b, spec := imageBench(t)
	image := must(b.NewImage(spec))
	launch := sim.Launch{Block: sim.Dim3{3}, Args: args(image.Handle(), b.b)}
	result := b.run(t, "surfaces", launch)
	if got := contents[float32](spec.Memory)[4:]; !slices.Equal(got, []float32{101, 102, 103, -1}) || contents[float32](b.b)[2] != 3 || result.Findings != nil {
		t.Errorf("got %v and %v\n%s", got, contents[float32](b.b)[:3], describe(result))
	}
	launch.Block[0] = 4
	if result := b.run(t, "surfaces", launch); len(result.Findings) != 2 || result.Findings[1].Kind != sim.OutOfBounds {
		t.Errorf("past a row: %s", describe(result))
	}
	launch = sim.Launch{Block: sim.Dim3{2}, Args: args(image.Handle(), image.Handle())}
	if f := only(t, b.run(t, "racing", launch)); f.Kind != sim.Race {
		t.Errorf("got %+v", f)
	}
	must(0, spec.Memory.Mark(0, 4, false))
	if f := only(t, b.run(t, "racing", sim.Launch{Args: args(uint64(0), image.Handle())})); f.Detail != "0x0 is no texture or surface" {
		t.Errorf("got %+v", f)
	}
	spec.Shape[1] = 3
	if _, err := b.NewImage(spec); err == nil {
		t.Error("an image may be larger than its memory")
	}
}
