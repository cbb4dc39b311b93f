// This program describes a workload of its own, runs it, and reads the rows back.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/workload"
)

var kernels = map[backend.API]string{
	backend.CUDA: `
		__global__ void square(int n, float *x, float *y) {
			int i = blockIdx.x * blockDim.x + threadIdx.x;
			if (i < n) y[i] = x[i] * x[i];
		}`,
	backend.OpenCL: `
		__kernel void square(int n, __global float *x, __global float *y) {
			int i = get_global_id(0);
			if (i < n) y[i] = x[i] * x[i];
		}`,
}

// describe returns the job for one case on one device: its buffers, their right values, and its one launch.
func describe(c workload.Case, device backend.Info) (*workload.Job, error) {
	n := c.Size[0]
	x := func(i int64) float32 { return float32(i % 100) }
	y := func(i int64) float32 { return x(i) * x(i) }
	return &workload.Job{
		Buffers: []workload.Buffer{
			workload.Input("x", n, x),
			workload.Output("y", n, workload.Tolerance{}, y),
		},
		Steps: []workload.Step{{
			Source:   &backend.Source{Name: "square", Text: kernels[device.API]},
			Kernel:   "square",
			Geometry: backend.Geometry{Global: c.Size, Local: c.Local},
			Args:     []workload.Arg{workload.ScalarArg(int32(n)), workload.BufferArg("x"), workload.BufferArg("y")},
		}},
	}, nil
}

func main() {
	square := &workload.Workload{
		Name:     "square",
		Axes:     []string{"n"},
		Variants: []workload.Variant{{Name: "plain"}},
		Describe: describe,
	}
	sweep := bench.Sweep{Workload: square, Sizes: []backend.Dims{{100_000}}}
	rows, err := bench.Run(context.Background(), sweep, bench.Choice{}, bench.Settings{Samples: 30})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		fmt.Printf("%s on %s: %s, %s, %.1f µs\n", row.Case(), row.Device, row.Status, row.Reference, row.MedianUS.Value)
	}
}
