package cuda_test

import (
	"fmt"
	"log"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/cuda"
)

// This doubles four numbers on the first device, and times the kernel.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	device, err := cuda.New().Open(0)
	check(err)
	defer device.Close()

	program, err := device.Compile(backend.Source{
		Name:    "twice.cu",
		Text:    "__global__ void twice(int *y) { y[threadIdx.x] *= 2; }",
		Kernels: []string{"twice"},
	})
	check(err)
	defer program.Free()
	kernel, err := program.Kernel("twice")
	check(err)

	values := []int32{1, 2, 3, 4}
	y, err := device.Alloc(16)
	check(err)
	defer y.Free()
	check(device.Queue(backend.Upload{To: y, From: backend.Bytes(values)}))
	check(device.Time(backend.Launch{
		Kernel:   kernel,
		Geometry: backend.Geometry{Global: backend.Dims{4}, Local: backend.Dims{4}},
		Args:     []backend.Arg{{Buffer: y}},
	}))
	check(device.Queue(backend.Download{To: backend.Bytes(values), From: y}))
	times, err := device.Finish()
	check(err)
	fmt.Println(values, "in", times[0])
}
