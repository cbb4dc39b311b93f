package workload_test

import (
	"fmt"
	"log"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// A job holds buffers, their references and the launches, and touches no device.
func ExampleJob() {
	const n = 1000
	source := &backend.Source{Name: "twice.cl", Text: `
		kernel void twice(int n, global const float *x, global float *y) {
			int i = get_global_id(0);
			if (i < n) y[i] = 2 * x[i];
		}`}
	job := workload.Job{
		Buffers: []workload.Buffer{
			workload.Input("x", n, func(i int64) float32 { return float32(i) }),
			workload.Output("y", n, workload.Tolerance{}, func(i int64) float32 { return float32(2 * i) }),
		},
		Steps: []workload.Step{{
			Source:   source,
			Kernel:   "twice",
			Geometry: backend.Geometry{Global: backend.Dims{n}, Local: backend.Dims{64}},
			Args:     []workload.Arg{workload.ScalarArg(int32(n)), workload.BufferArg("x"), workload.BufferArg("y")},
		}},
	}
	if err := job.Validate(); err != nil {
		log.Fatal(err)
	}

	// References are made a chunk at a time.
	reference := make([]float32, 3)
	if err := job.Buffer("y").Expect(&workload.Chunk{First: 10, Data: backend.Bytes(reference)}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(reference)
	// Output: [20 22 24]
}

func ExampleParseSizes() {
	sizes, err := workload.ParseSizes("1000,1M,64..256x8")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sizes)
	// Output: [1000 1048576 64x8 128x8 256x8]
}

func ExampleParseType() {
	for _, api := range []backend.API{backend.CUDA, backend.OpenCL} {
		t, _ := workload.ParseType("float3", api)
		fmt.Println(api, t.Stride, t.PackedBytes())
	}
	// Output:
	// cuda 12 12
	// opencl 16 12
}
