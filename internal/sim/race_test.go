package sim_test

import (
	"math/rand/v2"
	"testing"

	"github.com/twinbench/twinbench/internal/sim"
)

// Each step of a script has one thread access b[0], and then perhaps all of them synchronise.
const scripted = `for (int s = 0; s < 8; s++) {
    if (a[3 * s] == i) {
        if (a[3 * s + 1] == 0) u[i] = b[0];
        if (a[3 * s + 1] == 1) b[0] = s + 1;
        if (a[3 * s + 1] == 2) atomicAdd(b, 100);
    }
    if (a[3 * s + 2] == 1) __syncwarp();
    if (a[3 * s + 2] == 2) __syncthreads();
}`

type step struct{ Thread, Action, Sync int32 }

func hasRace(script []step) bool {
	const write, syncWarp, syncBlock = 1, 1, 2
	for i, first := range script {
		var sync int32
		for j := i + 1; j < len(script); j++ {
			second := script[j]
			sync = max(sync, script[j-1].Sync)
			ordered := first.Thread == second.Thread ||
				sync >= syncWarp && first.Thread/32 == second.Thread/32 || sync == syncBlock && first.Thread/64 == second.Thread/64
			if !ordered && (first.Action != second.Action || first.Action == write) {
				return true
			}
		}
	}
	return false
}

func TestRacesAreThoseThatComparingAllPairsFinds(t *testing.T) {
	b := benchOf(t, scripted)
	random := rand.New(rand.NewPCG(5, 6))
	threads := []int32{0, 1, 31, 32, 40, 64}
	racy := 0
	const scripts = 4000
	for range scripts {
		script := make([]step, 8)
		few, usual := 2+random.IntN(len(threads)-1), random.Int32N(3)
		for i := range script {
			script[i] = step{threads[random.IntN(few)], usual, random.Int32N(3)}
			if random.IntN(6) == 0 {
				script[i].Action = random.Int32N(3)
			}
		}
		launch := b.launch(2, 64)
		launch.Args[0] = arg(b.filled("script", script))
		must(0, b.b.Write(0, make([]byte, 4)))
		findings := b.run(t, "k", launch).Findings
		if found := len(findings) > 0 && findings[0].Kind == sim.Race; found != hasRace(script) {
			t.Fatalf("a race is found in %v: %v", script, found)
		}
		racy += min(1, len(findings))
	}
	if racy < scripts/5 || racy > scripts*4/5 {
		t.Errorf("%d of the scripts race, which tests little", racy)
	}
}
