package check

import (
	"slices"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/stage/diagnose"
	"github.com/twinbench/twinbench/results"
)

// noteSimulations says what the simulators saw that is no mistake, and what their work as devices came to.
func (h *hunt) noteSimulations() {
	for _, entries := range byKernel(h.bySize) {
		if i := slices.IndexFunc(entries, func(e *entry) bool { return len(e.simulation().Notes) > 0 }); i >= 0 {
			for _, text := range entries[i].Simulation.Notes {
				h.note("note: %s: %s", entries[i].Row.Case(), text)
			}
		}
		for _, e := range entries {
			if e.failed() && len(e.simulation().Mistakes) > 0 {
				h.noteTwins(diagnose.Simulator, e)
			}
			if len(e.simulation().Causes) > 0 {
				e.dismissGuessesAtIndices()
			}
		}
	}
	h.noteDevices()
	h.noteParity()
}

// noteDevices says which APIs ran on a simulator, so that nobody takes their rows for a card's.
func (h *hunt) noteDevices() {
	for _, e := range h.entries {
		if e.Device.Simulated() && e.Simulation != nil {
			h.note("%s ran on %s, %s, which checks every access", e.Device.API.Title(), diagnose.Simulator, e.Device.ID)
		}
	}
}

// simulation is zero for an entry that no simulator has seen.
func (e *entry) simulation() bench.Simulation {
	if e.Simulation == nil {
		return bench.Simulation{}
	}
	return *e.Simulation
}

// dismissGuessesAtIndices drops the possibilities that a proven cause of the same kind makes needless.
func (e *entry) dismissGuessesAtIndices() {
	known := e.forDiagnosis()
	for _, guess := range known.IndexPossibilities() {
		e.dismiss(guess)
	}
}

// noteParity counts the cases in which a simulator and another device gave the same results.
func (h *hunt) noteParity() {
	type pair struct{ simulator, other string }
	var pairs []pair
	counts := map[pair]map[results.Agreement]int{}
	for _, e := range h.entries {
		i := slices.IndexFunc(e.peers, func(peer *entry) bool { return peer.Device.ID == e.Row.Baseline })
		if e.Row.Parity == "" || i < 0 || (!e.Device.Simulated() && !e.peers[i].Device.Simulated()) {
			continue
		}
		p := pair{simulator: e.Row.Baseline, other: e.Row.Device}
		if counts[p] == nil {
			counts[p] = map[results.Agreement]int{}
			pairs = append(pairs, p)
		}
		counts[p][e.Row.Parity]++
	}
	for _, p := range pairs {
		exact := counts[p][results.Exact]
		agree := exact + counts[p][results.Close]
		h.note("%s and %s agree in %d of the %s that both ran, and bit for bit in %d",
			p.simulator, p.other, agree, units.Count(agree+counts[p][results.Mismatch], "case"), exact)
	}
}
