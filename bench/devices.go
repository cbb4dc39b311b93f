package bench

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/cuda"
	"github.com/twinbench/twinbench/backend/opencl"
	"github.com/twinbench/twinbench/internal/survey"
)

// backends lists the APIs in the order in which they serve as a baseline.
var backends = []backend.Backend{cuda.New(), opencl.New()}

// Inventory is what a machine has.
type Inventory struct {
	Devices []backend.Info
	Absent  map[backend.API]string // why an API has no device
}

func takeInventory(apis []backend.API) Inventory {
	devices, errs := make([][]backend.Info, len(backends)), make([]error, len(backends))
	var loading sync.WaitGroup // each driver takes a good part of a second to start
	for i, b := range backends {
		if len(apis) == 0 || slices.Contains(apis, b.API()) {
			loading.Go(func() { devices[i], errs[i] = b.Devices() })
		}
	}
	loading.Wait()
	inventory := Inventory{Devices: slices.Concat(devices...), Absent: map[backend.API]string{}}
	for i, err := range errs {
		if err != nil {
			inventory.Absent[backends[i].API()] = err.Error()
		}
	}
	return inventory
}

// Twins returns the other devices that are the same card as d.
func (inv Inventory) Twins(d backend.Info) []backend.Info {
	return slices.DeleteFunc(slices.Clone(inv.Devices), func(other backend.Info) bool {
		return other.ID == d.ID || !d.SameCard(other)
	})
}

// Choice selects devices. The zero value is the fastest GPU through both APIs, else a CPU device.
type Choice struct {
	APIs    []backend.API // each that is present, if empty
	Devices []string      // ids, "gpu", "cpu", "all", or parts of names
}

// Validate checks what can be checked without a driver.
func (c Choice) Validate() error {
	for _, api := range c.APIs {
		if !slices.ContainsFunc(backends, func(b backend.Backend) bool { return b.API() == api }) {
			return fmt.Errorf("unknown backend %q: use cuda or opencl", api)
		}
	}
	if slices.Contains(c.Devices, "") {
		return errors.New("a device's name is empty")
	}
	return nil
}

// Select returns groups of devices to compare, each with its baseline first.
// "all" makes a group of each card; any other choice makes one group.
func (inv Inventory) Select(c Choice) ([][]backend.Info, error) {
	var usable []backend.Info
	for _, d := range inv.Devices {
		if d.Problem == "" && (len(c.APIs) == 0 || slices.Contains(c.APIs, d.API)) {
			usable = append(usable, d)
		}
	}
	for _, api := range c.APIs {
		if !slices.ContainsFunc(usable, func(d backend.Info) bool { return d.API == api }) {
			return nil, fmt.Errorf("backend %s is not available: %s", api, inv.why(api))
		}
	}
	if len(usable) == 0 {
		return nil, fmt.Errorf("no device found (CUDA: %s; OpenCL: %s); %s", inv.why(backend.CUDA), inv.why(backend.OpenCL), survey.InstallOpenCL())
	}
	switch {
	case slices.Contains(c.Devices, "all"):
		return byCard(usable), nil
	case len(c.Devices) == 0:
		return [][]backend.Info{slices.MaxFunc(byCard(usable), compareCards)}, nil
	}
	var group []backend.Info
	for _, word := range c.Devices {
		found := slices.DeleteFunc(slices.Clone(usable), func(d backend.Info) bool { return !names(word, d) })
		if len(found) == 0 {
			return nil, inv.noMatch(word, usable)
		}
		for _, d := range found {
			if !slices.Contains(group, d) {
				group = append(group, d)
			}
		}
	}
	if len(group) == 2 && group[0].SameCard(group[1]) && group[1].API == backend.CUDA {
		slices.Reverse(group)
	}
	return [][]backend.Info{group}, nil
}

func names(word string, d backend.Info) bool {
	switch word = strings.ToLower(word); {
	case word == string(backend.GPU) || word == string(backend.CPU):
		return word == string(d.Kind)
	case word == d.ID:
		return true
	}
	return strings.Contains(strings.ToLower(d.Name), word)
}

func (inv Inventory) noMatch(word string, usable []backend.Info) error {
	for _, d := range inv.Devices {
		if names(word, d) && d.Problem != "" {
			return fmt.Errorf("%s cannot be used: %s", d.ID, d.Problem)
		}
	}
	var known []string
	for _, d := range usable {
		known = append(known, fmt.Sprintf("%s (%s)", d.ID, d.Name))
	}
	return fmt.Errorf("no device matches %q; there is %s", word, strings.Join(known, ", "))
}

func (inv Inventory) why(api backend.API) string {
	for _, d := range inv.Devices {
		if d.API == api && d.Problem != "" {
			return d.Problem
		}
	}
	return inv.Absent[api]
}

func byCard(devices []backend.Info) [][]backend.Info {
	var cards [][]backend.Info
	for _, d := range devices {
		if i := slices.IndexFunc(cards, func(card []backend.Info) bool { return card[0].SameCard(d) }); i >= 0 {
			cards[i] = append(cards[i], d)
		} else {
			cards = append(cards, []backend.Info{d})
		}
	}
	return cards
}

// compareCards ranks GPUs over the rest, those that both APIs reach or that have
// memory of their own over others, and then by units times clock.
func compareCards(a, b []backend.Info) int {
	rank := func(card []backend.Info) []int64 {
		d, class := card[0], int64(0)
		if d.Kind == backend.GPU {
			class = 1
			if !d.HostMemory {
				class = 2
			}
		}
		return []int64{class, int64(len(card)), d.ComputeUnits * d.ClockMHz}
	}
	return slices.Compare(rank(a), rank(b))
}
