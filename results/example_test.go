package results_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/twinbench/twinbench/results"
)

func ExampleRead() {
	const saved = `workload;variant;size;params;local;backend;status;median_us;My note
saxpy;default;1000;;64;opencl;ok;1,5;new cooler
`
	rows, err := results.Read(strings.NewReader(saved))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows[0].Case(), "took", rows[0].MedianUS.Value, "µs")
	// Output: saxpy default 1000 local 64 took 1.5 µs
}

func ExampleCompare() {
	measured := func(us float64) []results.Row {
		var timing results.Timing
		for range results.MinRounds {
			timing.AddRound([]float64{us})
		}
		row := results.Row{Workload: "saxpy", Status: results.OK}
		row.SetTiming(timing)
		return []results.Row{row}
	}
	comparison := results.Compare(measured(100), measured(125))
	fmt.Println(comparison.Changes[0].Ratio.Value, comparison.Regressed(0.05))
	// Output: 1.25 true
}

func ExampleMerge() {
	first := []results.Row{{Workload: "saxpy", Size: "1000", Shard: "0/3"}}
	last := []results.Row{{Workload: "saxpy", Size: "3000", Shard: "2/3"}}
	rows, warnings := results.Merge(first, last, last)
	fmt.Println(len(rows), warnings)
	// Output: 2 [missing shards: 1/3]
}
