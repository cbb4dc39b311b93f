package manifest_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest"
)

func ExampleLoad() {
	w, err := manifest.Load("../../examples/saxpy/saxpy.yaml")
	if err != nil {
		log.Fatal(err)
	}
	c := workload.Case{Variant: "default", Size: backend.Dims{1000}, Local: backend.Dims{64}}
	job, err := w.Describe(c, backend.Info{API: backend.OpenCL})
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range job.Buffers {
		fmt.Println(b.Name, b.Role, b.Count, b.Type.Name)
	}
	fmt.Println(job.Steps[0].Kernel, "in", job.Steps[0].Geometry.Groups(), "groups")
	// Output:
	// x in 1000 float
	// y inout 1000 float
	// saxpy in 16 groups
}

func ExampleDraft() {
	const folder = "../../examples/saxpy"
	text, err := manifest.Draft([]string{folder + "/saxpy.cu", folder + "/saxpy.cl"}, "", folder)
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, "role:") {
			fmt.Println(strings.TrimSpace(line))
		}
	}
	// Output:
	// - {name: x, type: float, count: n, role: in}
	// - {name: y, type: float, count: n, role: inout}
}
