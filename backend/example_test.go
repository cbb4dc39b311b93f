package backend_test

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
)

func ExampleGeometry() {
	g := backend.Geometry{Global: backend.Dims{1000, 30}, Local: backend.Dims{64, 4}}
	fmt.Println("CUDA's grid:", g.Groups())
	fmt.Println("OpenCL's global size:", g.Launched())
	// Output:
	// CUDA's grid: 16x8
	// OpenCL's global size: 1024x32
}

func ExampleGeometry_Check() {
	g := backend.Geometry{Global: backend.Dims{100, 100}, Local: backend.Dims{64, 32}}
	fmt.Println(g.Check(backend.Info{MaxLocalSize: 1024}))
	// Output: cannot launch: local size 64x32 is 2048 work-items, over the device's 1024
}

func ExampleAPIs() {
	for _, api := range backend.APIs() {
		fmt.Println(api.Title(), api.Language().Extension)
	}
	// Output:
	// CUDA .cu
	// OpenCL .cl
}
