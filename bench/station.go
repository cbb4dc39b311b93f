package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvml"
	"github.com/twinbench/twinbench/internal/kit/harness"
)

// station is an open device and what the engine keeps on it.
type station struct {
	backend.Device
	info     backend.Info
	harness  *harness.Harness
	programs []*compiled        // least recently used first
	buffers  map[string]*held   // by key
	flush    backend.Buffer     // written to empty the cache; nil until needed
	card     *nvml.Card         // nil for another vendor's
	paces    map[string]float64 // by workload and variant
	clock    *clock             // nil until a case is timed
}

func (e *engine) station(info backend.Info) (*station, error) {
	if s := e.stations[info.ID]; s != nil {
		return s, nil
	}
	i := slices.IndexFunc(backends, func(b backend.Backend) bool { return b.API() == info.API })
	if i < 0 {
		return nil, fmt.Errorf("unknown backend %q", info.API)
	}
	// These errors are not wrapped: no case is to blame for them.
	device, err := backends[i].Open(info.Index)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %s", info.ID, err.Error())
	}
	s := &station{Device: device, info: info, buffers: map[string]*held{}, paces: map[string]float64{}}
	if info.Arch > 0 {
		s.card = nvml.Open(info.UUID, info.PCI)
	}
	if s.harness, err = harness.New(device); err != nil {
		return nil, fmt.Errorf("%s cannot run twinbench's own kernels: %s", info.ID, err.Error())
	}
	e.stations[info.ID] = s
	return s, nil
}

func (s *station) close() {
	for _, c := range s.programs {
		c.free()
	}
	if s.flush != nil {
		s.flush.Free()
	}
	s.harness.Free()
	_ = s.Close() // nothing is left that could be saved
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
