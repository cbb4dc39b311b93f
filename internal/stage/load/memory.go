package load

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/workload"
)

// sharesMemory reports whether two devices draw on the same memory.
func sharesMemory(a, b backend.Info) bool { return a.SameCard(b) || (a.HostMemory && b.HostMemory) }

// capacity returns the bytes that buffers may take on the job's device, leaving room for contexts and the flush.
func (j *Job) capacity() int64 {
	total := j.Trial.Device.MemoryBytes
	usable := total - min(total/8, 2<<30)
	if j.options.Memory > 0 {
		return min(usable, j.options.Memory)
	}
	return usable
}

// footprint returns the bytes that a buffer takes on the device, with
// its guards, its image and any copy to restore it from.
func footprint(b workload.Buffer, guard int64) float64 {
	copies := 1.0
	if restored(b) {
		copies++
	}
	if b.Image != nil {
		copies++
	}
	return copies*float64(b.Count)*float64(b.Type.Stride) + 2*float64(guard)
}

func spellBytes(bytes float64) string {
	if bytes >= math.MaxInt64 {
		return fmt.Sprintf("%.3g bytes", bytes)
	}
	return units.Bytes(int64(bytes))
}

// checkFit refuses a job that cannot fit even alone.
func (j *Job) checkFit() error {
	guard := j.options.guardBytes()
	var total float64
	var terms []string
	for _, b := range j.Description.Buffers {
		total += footprint(b, guard)
		terms = append(terms, b.Name+" "+spellBytes(footprint(b, guard)))
	}
	if total > float64(j.capacity()) {
		return fmt.Errorf("%w: %s = %s, over the %s that can be used",
			backend.ErrOutOfMemory, strings.Join(terms, " + "), spellBytes(total), units.Bytes(j.capacity()))
	}
	largest := j.Trial.Device.MaxAllocBytes
	for _, b := range j.Description.Buffers {
		if b.Bytes() > largest-2*guard {
			return fmt.Errorf("%w: %s is %d x %d bytes = %s and its guards, over the largest allocation of %s",
				backend.ErrOutOfMemory, b.Name, b.Count, b.Type.Stride, units.Bytes(b.Bytes()), units.Bytes(largest))
		}
	}
	return nil
}

// FitTogether reports whether all the jobs' buffers can be on their devices at once.
func FitTogether(jobs []*Job) bool {
	for _, j := range jobs {
		if bytesBeside(j.Trial.Device, jobs) > float64(j.capacity()) {
			return false
		}
	}
	return true
}

// bytesBeside returns what the jobs' buffers take of a device's memory. A buffer that jobs share counts once.
func bytesBeside(device backend.Info, jobs []*Job) float64 {
	type placed struct {
		device string
		key    Key
	}
	counted := map[placed]bool{}
	var total float64
	for _, j := range jobs {
		if !sharesMemory(device, j.Trial.Device) {
			continue
		}
		for i, b := range j.Description.Buffers {
			at := placed{device: j.Trial.Device.ID, key: j.keys[i]}
			if !counted[at] {
				counted[at] = true
				total += footprint(b, at.key.GuardBytes)
			}
		}
	}
	return total
}

// KeepBuffers frees every buffer that is damaged, or that none of the jobs needs.
func (p *Pool) KeepBuffers(jobs ...*Job) {
	for _, d := range p.devices {
		for key, b := range d.buffers {
			needed := slices.ContainsFunc(jobs, func(j *Job) bool { return j.Device == d && j.Uses(key) })
			if b.damaged || !needed {
				b.free()
				delete(d.buffers, key)
			}
		}
	}
}

// used returns the bytes of a device's memory that the pool's buffers take.
func (p *Pool) used(device backend.Info) float64 {
	var total float64
	for _, d := range p.devices {
		if !sharesMemory(device, d.info) {
			continue
		}
		for _, b := range d.buffers {
			total += footprint(b.Buffer, b.Key.GuardBytes)
			if b.reference != nil {
				total += float64(b.Bytes())
			}
		}
	}
	return total
}

// ReferenceOnDevice returns a copy of an output's reference that stays on the device beside it, or nil if the
// device cannot spare the memory. The host can compare without it, and will meet any lasting failure itself.
func (j *Job) ReferenceOnDevice(b *Buffer, values workload.Generator) backend.Buffer {
	if b.reference != nil {
		return b.reference
	}
	if j.pool.used(j.Trial.Device)+float64(b.Bytes()) > 0.8*float64(j.capacity()) {
		return nil
	}
	memory, err := j.Device.Alloc(b.Bytes())
	if err != nil {
		return nil
	}
	if _, err := b.write(memory, values); err != nil {
		memory.Free()
		return nil
	}
	b.reference = memory
	return memory
}
