package kernels_test

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/kernels"
)

func ExampleSource() {
	source := kernels.Source(backend.OpenCL, "launch")
	fmt.Println(source.Name)
	fmt.Print(source.Text)
	// Output:
	// launch.cl
	// __kernel void nothing(void) {}
}

func ExampleHas() {
	fmt.Println(kernels.Has(backend.CUDA), kernels.Has("vulkan"))
	// Output: true false
}
