package bench

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/workload"
)

// sharesMemory reports whether two devices draw on the same memory.
func sharesMemory(a, b backend.Info) bool { return a.SameCard(b) || a.HostMemory && b.HostMemory }

// capacity returns the bytes that buffers may take on a device, leaving room for contexts and the flush.
func (e *engine) capacity(d backend.Info) int64 {
	usable := d.MemoryBytes - min(d.MemoryBytes/8, 2<<30)
	if e.settings.Memory > 0 {
		return min(usable, e.settings.Memory)
	}
	return usable
}

// footprint returns the bytes that a buffer takes on the device, with its guards and any copy to restore it from.
func (e *engine) footprint(b workload.Buffer) float64 {
	bytes := float64(b.Count) * float64(b.Type.Stride)
	if restored(b) {
		bytes *= 2
	}
	return bytes + 2*float64(e.guardBytes())
}

// checkFit refuses a run that cannot fit even alone.
func (e *engine) checkFit(r *run) error {
	var total float64
	var terms []string
	spell := func(bytes float64) string {
		if bytes >= math.MaxInt64 {
			return fmt.Sprintf("%.3g bytes", bytes)
		}
		return units.Bytes(int64(bytes))
	}
	for _, b := range r.job.Buffers {
		total += e.footprint(b)
		terms = append(terms, b.Name+" "+spell(e.footprint(b)))
	}
	if capacity := e.capacity(r.Device); total > float64(capacity) {
		return fmt.Errorf("%w: %s = %s, over the %s that can be used",
			backend.ErrOutOfMemory, strings.Join(terms, " + "), spell(total), units.Bytes(capacity))
	}
	for _, b := range r.job.Buffers {
		if b.Bytes() > r.Device.MaxAllocBytes-2*e.guardBytes() {
			return fmt.Errorf("%w: %s is %d x %d bytes = %s and its guards, over the largest allocation of %s",
				backend.ErrOutOfMemory, b.Name, b.Count, b.Type.Stride, units.Bytes(b.Bytes()), units.Bytes(r.Device.MaxAllocBytes))
		}
	}
	return nil
}

// fitTogether reports whether all the runs' buffers can be loaded at once.
func (e *engine) fitTogether(runs []*run) bool {
	for _, r := range runs {
		var total float64
		counted := map[string]bool{}
		for _, other := range runs {
			for _, b := range other.job.Buffers {
				if key := other.Device.ID + other.key(b); sharesMemory(r.Device, other.Device) && !counted[key] {
					counted[key], total = true, total+e.footprint(b)
				}
			}
		}
		if total > float64(e.capacity(r.Device)) {
			return false
		}
	}
	return true
}

// roomFor reports whether a device can spare memory for a reference.
func (e *engine) roomFor(d backend.Info, bytes int64) bool {
	used := float64(bytes)
	for _, s := range e.stations {
		for _, h := range s.buffers {
			if sharesMemory(d, s.info) {
				used += e.footprint(h.Buffer)
				if h.want != nil {
					used += float64(h.Bytes())
				}
			}
		}
	}
	return bytes <= d.MaxAllocBytes && used <= 0.8*float64(e.capacity(d))
}

// keepBuffers frees every buffer that none of the runs needs.
func (e *engine) keepBuffers(runs []*run) {
	for _, s := range e.stations {
		maps.DeleteFunc(s.buffers, func(key string, h *held) bool {
			needed := !h.damaged && slices.ContainsFunc(runs, func(r *run) bool { return r.station == s && r.uses(key) })
			if !needed {
				h.free()
			}
			return !needed
		})
	}
}

func (r *run) uses(key string) bool {
	return slices.ContainsFunc(r.job.Buffers, func(b workload.Buffer) bool { return r.key(b) == key })
}

// loadTogether loads every run's buffers. It reports false if memory runs out, as it may when others use the card.
func (e *engine) loadTogether(runs []*run) (bool, error) {
	e.keepBuffers(runs)
	for _, r := range runs {
		err := r.load()
		if errors.Is(err, backend.ErrOutOfMemory) {
			return false, nil
		}
		if err = r.settle(err); err != nil {
			return false, err
		}
	}
	return true, nil
}
