package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// Simulator returns an API's simulator, if it has one that can be used.
func (inv Inventory) Simulator(api backend.API) (backend.Info, bool) {
	for _, d := range inv.Simulators {
		if d.API == api && d.Problem == "" {
			return d, true
		}
	}
	return backend.Info{}, false
}

// namesSimulator reports whether a word of a [Choice] names a simulator. A part of its name does not.
func namesSimulator(word string, d backend.Info) bool {
	return strings.EqualFold(word, string(backend.Simulated)) || strings.EqualFold(word, d.ID)
}

// Simulated returns the simulators that a choice takes: those that it names, or lets stand in for hardware.
func (inv Inventory) Simulated(c Choice) ([]backend.Info, error) {
	var taken []backend.Info
	for _, d := range inv.Simulators {
		named := slices.ContainsFunc(c.Devices, func(word string) bool { return namesSimulator(word, d) })
		hasHardware := slices.ContainsFunc(inv.Devices, func(other backend.Info) bool {
			return other.API == d.API && other.Problem == ""
		})
		standsIn := c.Simulate && len(c.Devices) == 0 && !hasHardware && d.Problem == ""
		switch {
		case len(c.APIs) > 0 && !slices.Contains(c.APIs, d.API):
		case named && d.Problem != "":
			return nil, fmt.Errorf("%s cannot be used: %s", d.ID, d.Problem)
		case named || standsIn:
			taken = append(taken, d)
		}
	}
	return taken, nil
}

// simulatorHint ends the reason why an API has no hardware.
func (inv Inventory) simulatorHint(api backend.API) string {
	if _, ok := inv.Simulator(api); !ok {
		return ""
	}
	return fmt.Sprintf(", but `--device %s` checks its results without timing", backend.Simulated)
}
