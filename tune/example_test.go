package tune_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/tune"
	"github.com/twinbench/twinbench/tune/search"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

// This tunes a built-in workload on the default devices, with at most 20 configurations on each.
func ExampleTuner_Run() {
	ctx := context.Background()
	session := &bench.Session{}
	defer session.Close()
	groups, err := session.Select(ctx, bench.Choice{})
	if err != nil {
		log.Fatal(err)
	}

	tuner := tune.Tuner{Options: tune.Options{Evals: 20}, Record: bench.NewRecord(nil)}
	sweep := bench.Sweep{Workload: builtin.Find("triad"), Sizes: []backend.Dims{{1 << 20}}}
	answers, err := tuner.Run(ctx, session, groups[0], sweep)
	if err != nil {
		log.Fatal(err)
	}
	if err := tune.WriteText(os.Stdout, answers); err != nil {
		log.Fatal(err)
	}
}

func ExampleRecording_Replay() {
	recording, err := tune.ReadRecording("testdata/blur_T4.json")
	if err != nil {
		log.Fatal(err)
	}
	rows, err := recording.Replay(context.Background(), tune.Options{Strategy: search.Exhaustive, Evals: 3}, 1)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		fmt.Printf("%s: %g µs\n", row.Params, row.MedianUS.Value)
	}
	best, configurations := recording.Best()
	fmt.Printf("the best of all %d: %g µs\n", configurations, best)
	// Output:
	// TILE=8 UNROLL=1: 3500 µs
	// TILE=8 UNROLL=4: 3000 µs
	// TILE=16 UNROLL=1: 1750 µs
	// the best of all 6: 1250 µs
}

func ExampleWriteHeader() {
	winner := tune.Winner{
		Device: backend.Info{API: backend.CUDA, ID: "cuda:0", Name: "A card"},
		Size:   backend.Dims{1920, 1080},
		Best: &tune.Config{
			Variant: "tiled",
			Local:   backend.Dims{32, 8},
			Params:  workload.ParseParams("UNROLL=4"),
		},
	}
	answers := []tune.Answer{{Workload: "blur", Winners: []tune.Winner{winner}}}
	if err := tune.WriteHeader(os.Stdout, answers); err != nil {
		log.Fatal(err)
	}
	// Output:
	// /* The best configurations that twinbench found. */
	//
	// /* A card */
	// #define BLUR_CUDA_1920X1080_VARIANT "tiled"
	// #define BLUR_CUDA_1920X1080_LOCAL_X 32
	// #define BLUR_CUDA_1920X1080_LOCAL_Y 8
	// #define BLUR_CUDA_1920X1080_UNROLL 4
}
