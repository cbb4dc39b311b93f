package check_test

import (
	"context"
	"fmt"
	"log"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/check"
	"github.com/twinbench/twinbench/workload/builtin"
)

func ExamplePlan() {
	triad := builtin.Find("triad")
	triad.Sizes = func(backend.Info) []backend.Dims { return []backend.Dims{{5000}} }
	sweep := bench.Sweep{Workload: triad, Variants: []string{"naive"}, Locals: []backend.Dims{{64}}}
	cases, _, err := check.Plan([]backend.Info{{API: backend.OpenCL}}, sweep)
	if err != nil {
		log.Fatal(err)
	}
	for _, trials := range cases {
		fmt.Print(trials[0].Case.Size, " ")
	}
	// Output: 1 63 64 65 1009 5000
}

func ExampleRun() {
	ctx := context.Background()
	session := new(bench.Session)
	defer session.Close()
	groups, err := session.Select(ctx, bench.Choice{})
	if err != nil {
		log.Fatal(err)
	}
	cases, _, err := check.Plan(groups[0], bench.Sweep{Workload: builtin.Find("transpose")})
	if err != nil {
		log.Fatal(err)
	}
	result, err := check.Run(ctx, session, cases, check.Options{NoCheckers: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, failure := range result.Failures {
		fmt.Println(failure.Row.Case(), failure.Mistakes, failure.Causes)
	}
}
