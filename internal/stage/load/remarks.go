package load

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/workload"
)

// Remarks says what the job was given unasked, and what its time holds beside its kernels.
// For one that has failed, it also says what a kernel may have lacked.
func (j *Job) Remarks(failed bool) []string {
	var remarks []string
	add := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(remarks, text) {
			remarks = append(remarks, text)
		}
	}
	section := j.Trial.Device.API.Language().Name
	for i, kernel := range j.kernels {
		step, demands := j.Description.Steps[i], demandsOf(kernel)
		if demands.Cooperative && !step.Cooperative {
			add("%s waits for its whole grid, so it is launched as with `%s.cooperative: true`", step.Kernel, section)
		}
		heap := units.Bytes(j.heapBytes())
		switch {
		case demands.Heap && failed:
			add("%s allocates from a heap of %s, which may have run out: `%s.heap` sets it", step.Kernel, heap, section)
		case demands.Heap && j.Description.HeapBytes == 0:
			add("%s allocates, and gets a heap of %s: `%s.heap` sets the size that its host would",
				step.Kernel, heap, section)
		}
		if demands.LocalMemory && failed && !hasLocalMemory(step) {
			add("%s has dynamic shared memory, and is given none: add an argument with `role: local`", step.Kernel)
		}
	}
	return slices.Concat(remarks, j.imageRemarks(failed))
}

func hasLocalMemory(step workload.Step) bool {
	isLocal := func(arg workload.Arg) bool { return arg.LocalBytes > 0 }
	return step.SpareLocal != nil || slices.ContainsFunc(step.Args, isLocal)
}

func (j *Job) imageRemarks(failed bool) []string {
	var remarks []string
	if j.imageCopies > 0 && !failed {
		remarks = append(remarks, fmt.Sprintf("the time includes %s between an image and plain memory, "+
			"since kernels take one buffer as both", units.Count(j.imageCopies, "transfer")))
	}
	if j.rebindings > 0 && !failed {
		remarks = append(remarks, "the time includes "+units.Count(j.rebindings, "change")+" of a symbol's image")
	}
	for _, b := range j.Description.Buffers {
		for _, key := range []imageKey{{buffer: b.Name}, {buffer: b.Name, view: true}} {
			if image := j.images[key]; image != nil && misread(image.Spec()) && b.Type.Uniform().Bytes() < 8 {
				remarks = append(remarks, fmt.Sprintf("kernels take %s for %s, and it has %s",
					b.Name, image.Spec().Sees, image.Spec().Texel))
			}
		}
	}
	return remarks
}

// misread reports whether kernels take an image's reals for integers, or the other way round.
func misread(spec backend.ImageSpec) bool {
	givesReals := spec.Texel.Real || spec.Texel.Scaled
	return spec.Sees != "" && givesReals != (spec.Sees == backend.Reals)
}
