package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// An image's contents live in its buffer's plain memory, where they are filled, poisoned, hashed and compared.
// They are copied to the image before a launch, and back after a verified one.

// imageKey names one of a buffer's two images: the one with memory of its own, or the view of the buffer's.
type imageKey struct {
	buffer string
	view   bool
}

func keyOf(buffer string, use backend.ImageUse) imageKey {
	return imageKey{buffer: buffer, view: use.Form == backend.ImageBuffer}
}

// variable is a symbol in one of the job's programs.
type variable struct {
	source *backend.Source
	name   string
}

// access is a buffer that a launch takes, as an argument or through a symbol.
type access struct {
	buffer           string
	backend.ImageUse        // zero for a pointer
	arg              int    // its index in the step's arguments, unless it has a symbol
	symbol           string // that stands for it
}

// accesses returns how a step's kernel takes each of the job's buffers that has an image.
func (j *Job) accesses(step workload.Step, kernel backend.Kernel) []access {
	var all []access
	params := kernel.Params()
	for i, place := range j.places(step.Args, len(params)) {
		arg := step.Args[place]
		if i < len(params) && arg.Buffer != "" && j.Description.Buffer(arg.Buffer).Image != nil {
			all = append(all, access{buffer: arg.Buffer, ImageUse: j.useOf(arg, params[i], kernel), arg: place})
		}
	}
	demands := demandsOf(kernel)
	for _, symbol := range slices.Sorted(maps.Keys(step.Bound)) {
		if use := cmp.Or(demands.Images[symbol], demands.Untraced); use.Form != "" {
			all = append(all, access{buffer: step.Bound[symbol], ImageUse: use, symbol: symbol})
		}
	}
	return all
}

func (j *Job) hasImages() bool {
	return slices.ContainsFunc(j.Description.Buffers, func(b workload.Buffer) bool { return b.Image != nil })
}

// makeImages gives the job the images that its kernels take, and finds the symbols that stand for them.
func (j *Job) makeImages() error {
	j.images = map[imageKey]backend.Image{}
	if !j.hasImages() {
		return nil
	}
	uses, err := j.imageUses()
	if err != nil {
		return err
	}
	for _, b := range j.Description.Buffers {
		for _, key := range []imageKey{{buffer: b.Name}, {buffer: b.Name, view: true}} {
			if uses[key].Form == "" {
				continue
			}
			j.images[key], err = j.Buffer(b.Name).image(specOf(b, uses[key]))
			if err != nil {
				return fmt.Errorf("%s: %w", b.Name, err)
			}
		}
	}
	return j.findVariables()
}

// imageUses returns all that the job's kernels do with each image.
func (j *Job) imageUses() (map[imageKey]backend.ImageUse, error) {
	uses := map[imageKey]backend.ImageUse{}
	for i, step := range j.Description.Steps {
		for _, a := range j.accesses(step, j.kernels[i]) {
			if a.Form == "" {
				continue
			}
			key := keyOf(a.buffer, a.ImageUse)
			known := uses[key]
			if known.Form != "" && known.Form != a.Form {
				return nil, fmt.Errorf("%s: kernels take %s as a %s image and as a %s one, and it cannot be both",
					j.Trial.Origin(), a.buffer, known.Form, a.Form)
			}
			known.Form = a.Form
			known.Writes = known.Writes || a.Writes
			known.Sees = cmp.Or(known.Sees, a.Sees)
			uses[key] = known
		}
	}
	return uses, nil
}

// makeViewable takes a buffer's guards away, if the device can make an image only of a whole allocation.
func (j *Job) makeViewable(buffer string) {
	device, ok := j.Device.Device.(backend.ImageDevice)
	for i, key := range j.keys {
		if ok && key.Name == buffer && !device.ViewsSlices() {
			j.keys[i].GuardBytes = 0
		}
	}
}

func specOf(b workload.Buffer, use backend.ImageUse) backend.ImageSpec {
	spec := backend.ImageSpec{ImageUse: use, Shape: b.Image.Shape, Sampler: b.Image.Sampler}
	if use.Form == backend.ImageBuffer {
		spec.Shape = backend.Dims{b.Count}
	}
	spec.Texel, _ = b.Type.Texel() // the description is valid
	readAs := cmp.Or(b.Image.ReadAs, use.Sees)
	asReals := readAs == backend.Reals || (readAs == "" && spec.Sampler.Linear)
	spec.Texel.Scaled = asReals && !spec.Texel.Real && spec.Texel.ChannelBytes <= 2
	return spec
}

// image returns one of the buffer's images, which it makes the first time.
func (b *Buffer) image(spec backend.ImageSpec) (backend.Image, error) {
	key := fmt.Sprintf("%#v", spec)
	if image := b.images[key]; image != nil {
		return image, nil
	}
	image, err := b.device.newImage(spec, b.Memory)
	if err != nil {
		return nil, err
	}
	if b.images == nil {
		b.images = map[string]backend.Image{}
	}
	b.images[key] = image
	return image, nil
}

func (d *Device) newImage(spec backend.ImageSpec, viewed backend.Buffer) (backend.Image, error) {
	device, ok := d.Device.(backend.ImageDevice)
	if !ok {
		return nil, fmt.Errorf("%w: this device has no images", workload.ErrUnsupported)
	}
	return device.NewImage(spec, viewed)
}

// tryImages meets the device's refusal of an image before any time goes into filling buffers.
func (j *Job) tryImages() error {
	if !j.hasImages() {
		return nil
	}
	uses, err := j.imageUses()
	if err != nil {
		return err
	}
	for i, b := range j.Description.Buffers {
		use := uses[imageKey{buffer: b.Name}]
		if use.Form == "" || j.Device.buffers[j.keys[i]] != nil {
			continue
		}
		image, err := j.Device.newImage(specOf(b, use), nil)
		if err != nil {
			return fmt.Errorf("%s: %w", b.Name, err)
		}
		image.Free()
	}
	return nil
}

// findVariables finds the symbols that steps bind. One that no kernel takes
// for an image, and that has room for its buffer, takes the contents as any symbol does.
func (j *Job) findVariables() (err error) {
	j.variables = map[variable]backend.Buffer{}
	takenForImage := map[string]bool{}
	for i, step := range j.Description.Steps {
		for _, a := range j.accesses(step, j.kernels[i]) {
			takenForImage[a.symbol] = true
		}
	}
	programs := j.programs()
	for i, step := range j.Description.Steps {
		for name, buffer := range step.Bound {
			v := variable{source: step.Source, name: name}
			if j.variables[v] != nil {
				continue
			}
			j.variables[v], err = programs[i].compiled.Symbol(name)
			if err != nil {
				return err
			}
			memory, err := j.variables[v].Slice(0, j.Buffer(buffer).Bytes())
			if err == nil && !takenForImage[name] {
				j.symbols = append(j.symbols, symbol{buffer: buffer, memory: memory})
			}
		}
	}
	return nil
}

// toImage returns the copy of a buffer's contents to its image, if it has one with memory of its own.
func (j *Job) toImage(b *Buffer) []backend.Command {
	image := j.images[imageKey{buffer: b.Name}]
	if image == nil {
		return nil
	}
	return []backend.Command{backend.CopyImage{Image: image, Buffer: b.Memory}}
}

// fromImage returns the copy of a buffer's image to its plain memory.
func (j *Job) fromImage(b *Buffer) backend.Command {
	return backend.CopyImage{Image: j.images[imageKey{buffer: b.Name}], Buffer: b.Memory, ToBuffer: true}
}
