package tune

import (
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

const (
	gpuWarp      = 32   // work-items that a GPU runs as one
	largestLocal = 1024 // work-items in a local size that nobody asked for
)

// candidateLocals returns the local sizes that were listed, or
// else those that the device's limits suggest, the default first.
func (s *space) candidateLocals(v workload.Variant) []backend.Dims {
	dims := max(v.Dims, 1)
	defaultLocal := v.DefaultLocals()[0]
	switch {
	case len(defaultLocal) == 0: // the variant has no use for one
		return v.Locals
	case s.sweep.Locals != nil:
		tooManyDims := func(local backend.Dims) bool { return len(local) > dims }
		return slices.DeleteFunc(slices.Clone(s.sweep.Locals), tooManyDims)
	case v.Locals != nil && !v.OpenLocals:
		return v.Locals
	}
	return slices.Insert(suggestedLocals(s.device, dims), 0, defaultLocal)
}

// suggestedLocals returns local sizes within a device's limits. Their sides are powers of two,
// since each size costs a CPU a compilation. A GPU gets only whole warps, and any number of them along x.
func suggestedLocals(device backend.Info, dims int) []backend.Dims {
	warp := int64(gpuWarp)
	if device.Kind == backend.CPU || device.MaxLocalSize < warp {
		warp = 1
	}
	mostItems := min(device.MaxLocalSize, largestLocal)
	locals := []backend.Dims{nil}
	for axis := range dims {
		var longer []backend.Dims
		for _, local := range locals {
			longest := min(device.MaxLocalDims[axis], mostItems/local.Product())
			for side := int64(1); side <= longest; side++ {
				powerOfTwo := side&(side-1) == 0
				warpsAlongX := axis == 0 && warp > 1 && side%warp == 0
				if powerOfTwo || warpsAlongX {
					longer = append(longer, append(slices.Clip(local), side))
				}
			}
		}
		locals = longer
	}
	return slices.DeleteFunc(locals, func(local backend.Dims) bool { return local.Product()%warp != 0 })
}
