package bench_test

import (
	"context"
	"fmt"
	"log"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/workload/builtin"
)

func ExampleRun() {
	sweep := bench.Sweep{Workload: builtin.Find("triad"), Sizes: []backend.Dims{{1 << 20}}}
	rows, err := bench.Run(context.Background(), sweep, bench.Choice{}, bench.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		fmt.Println(row.Case(), row.Device, row.Status, row.MedianUS.Value, "µs")
	}
}

func ExamplePlan() {
	twins := []backend.Info{{ID: "cuda:0", API: backend.CUDA}, {ID: "opencl:0", API: backend.OpenCL}}
	cases, err := bench.Plan(twins, bench.Sweep{
		Workload: builtin.Find("triad"), Variants: []string{"naive"},
		Sizes: []backend.Dims{{1000}}, Locals: []backend.Dims{{64}, {256}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, trials := range cases {
		fmt.Println("local", trials[0].Case.Local, "on", trials[0].Device.ID, "and", trials[1].Device.ID)
	}
	// Output:
	// local 64 on cuda:0 and opencl:0
	// local 256 on cuda:0 and opencl:0
}

// With a worker, a kernel that faults costs one row and not the process. The program must call ServeWorker first.
func ExampleSession_Measure() {
	ctx := context.Background()
	session := &bench.Session{Worker: &bench.Worker{}}
	defer session.Close()
	groups, err := session.Select(ctx, bench.Choice{})
	if err != nil {
		log.Fatal(err)
	}
	cases, err := bench.Plan(groups[0], bench.Sweep{Workload: builtin.Find("reduce")})
	if err != nil {
		log.Fatal(err)
	}
	outcomes, err := session.Measure(ctx, bench.Settings{Untimed: true}, cases[0]...)
	if err != nil {
		log.Fatal(err)
	}
	for _, outcome := range outcomes {
		fmt.Println(outcome.Row.Device, outcome.Row.Status, outcome.Mistakes)
	}
}
