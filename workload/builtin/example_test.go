package builtin_test

import (
	"fmt"
	"log"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

func ExampleAll() {
	for _, w := range builtin.All()[:2] {
		fmt.Println(w.Name, w.Axes)
	}
	// Output:
	// moveout [samples traces_in traces_out]
	// fftshift [rows cols]
}

// Describing a case needs the facts of a device, but no driver.
func ExampleFind() {
	c := workload.Case{
		Variant: "naive",
		Size:    backend.Dims{1000},
		Params:  workload.ParseParams("real=double"),
		Local:   backend.Dims{256},
	}
	job, err := builtin.Find("triad").Describe(c, backend.Info{API: backend.OpenCL})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.Steps[0].Source.Name, job.Bytes, job.Traits)
	// Output: triad.cl 24000 [peak_bandwidth float64]
}
