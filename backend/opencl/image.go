package opencl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cl"
)

type image struct {
	buffer
	spec backend.ImageSpec
}

func (i *image) Spec() backend.ImageSpec { return i.spec }

// imageForms gives each form's name in OpenCL C, its type of object, and the query for each axis's limit.
var imageForms = map[backend.ImageForm]struct {
	name   string
	object uint32
	limits []int
}{
	backend.Image1D: {"image1d_t", cl.CL_MEM_OBJECT_IMAGE1D, []int{cl.CL_DEVICE_IMAGE2D_MAX_WIDTH}},
	backend.Image2D: {"image2d_t", cl.CL_MEM_OBJECT_IMAGE2D, []int{
		cl.CL_DEVICE_IMAGE2D_MAX_WIDTH, cl.CL_DEVICE_IMAGE2D_MAX_HEIGHT,
	}},
	backend.Image3D: {"image3d_t", cl.CL_MEM_OBJECT_IMAGE3D, []int{
		cl.CL_DEVICE_IMAGE3D_MAX_WIDTH, cl.CL_DEVICE_IMAGE3D_MAX_HEIGHT, cl.CL_DEVICE_IMAGE3D_MAX_DEPTH,
	}},
	backend.Image1DLayered: {"image1d_array_t", cl.CL_MEM_OBJECT_IMAGE1D_ARRAY, []int{
		cl.CL_DEVICE_IMAGE2D_MAX_WIDTH, cl.CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
	}},
	backend.Image2DLayered: {"image2d_array_t", cl.CL_MEM_OBJECT_IMAGE2D_ARRAY, []int{
		cl.CL_DEVICE_IMAGE2D_MAX_WIDTH, cl.CL_DEVICE_IMAGE2D_MAX_HEIGHT, cl.CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,
	}},
	backend.ImageBuffer: {"image1d_buffer_t", cl.CL_MEM_OBJECT_IMAGE1D_BUFFER, []int{
		cl.CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
	}},
}

// formOfType returns the form of a parameter's type, or "" if that is no image.
func formOfType(name string) backend.ImageForm {
	for form, known := range imageForms {
		if known.name == name {
			return form
		}
	}
	return ""
}

// ViewsSlices implements [backend.ImageDevice]. PoCL refuses a sub-buffer.
func (d *device) ViewsSlices() bool { return false }

// NewImage implements [backend.ImageDevice].
func (d *device) NewImage(spec backend.ImageSpec, viewed backend.Buffer) (backend.Image, error) {
	if err := spec.CheckShape(d.imageLimits(spec.Form)); err != nil {
		return nil, err
	}
	object := imageForms[spec.Form].object
	format := formatOf(spec.Texel)
	if !slices.Contains(d.imageFormats(object), format) {
		return nil, fmt.Errorf("%w: this device has no %s images with %s",
			backend.ErrCannotLaunch, spec.Form, spec.Texel)
	}
	singleHalves := cl.ImageFormat{Order: cl.CL_R, Type: cl.CL_HALF_FLOAT}
	if format == singleHalves && d.isPoCL() { // version 3.1 reads 234 from every such image, and writes none
		return nil, fmt.Errorf("%w: PoCL lists images with %s, and misreads them", backend.ErrCannotLaunch, spec.Texel)
	}
	descriptor := cl.ImageDescriptor{Type: object, Width: spec.Shape[0]}
	switch spec.Form {
	case backend.ImageBuffer:
		descriptor.Buffer = handle(viewed)
	case backend.Image1DLayered:
		descriptor.Layers = spec.Shape[1]
	case backend.Image2DLayered:
		descriptor.Height, descriptor.Layers = spec.Shape[1], spec.Shape[2]
	case backend.Image2D:
		descriptor.Height = spec.Shape[1]
	case backend.Image3D:
		descriptor.Height, descriptor.Depth = spec.Shape[1], spec.Shape[2]
	}
	memory, err := create(d.CreateImage, d.context, cl.CL_MEM_READ_WRITE, &format, &descriptor, nil)
	if err != nil {
		return nil, d.classify(err)
	}
	return &image{buffer: buffer{device: d, memory: memory}, spec: spec}, nil
}

func (d *device) hasImages() bool {
	return cl.Number(d.GetDeviceInfo, d.handle, cl.CL_DEVICE_IMAGE_SUPPORT) != 0
}

// lacksImagesFor reports whether a source reads or writes images, which the device's compiler does not know.
func (d *device) lacksImagesFor(source backend.Source) bool {
	return !d.hasImages() && imageCall.MatchString(source.Text)
}

// imageLimits returns the largest shape of a form, which is 0 if the device has no such images.
func (d *device) imageLimits(form backend.ImageForm) backend.Dims {
	known, found := imageForms[form]
	if !found || !d.hasImages() {
		return backend.Dims{0}
	}
	var limits backend.Dims
	for _, query := range known.limits {
		limits = append(limits, cl.Number(d.GetDeviceInfo, d.handle, query))
	}
	return limits
}

// imageFormats returns those that a type of image can have.
func (d *device) imageFormats(object uint32) []cl.ImageFormat {
	formats := make([]cl.ImageFormat, 1024)
	var count uint32
	d.GetSupportedImageFormats.Call(d.context, cl.CL_MEM_READ_WRITE, object, len(formats), formats, &count)
	return formats[:min(int(count), len(formats))]
}

func formatOf(t backend.Texel) cl.ImageFormat {
	var byBytes map[int64]uint32
	switch {
	case t.Real:
		byBytes = map[int64]uint32{2: cl.CL_HALF_FLOAT, 4: cl.CL_FLOAT}
	case t.Scaled && t.Signed:
		byBytes = map[int64]uint32{1: cl.CL_SNORM_INT8, 2: cl.CL_SNORM_INT16}
	case t.Scaled:
		byBytes = map[int64]uint32{1: cl.CL_UNORM_INT8, 2: cl.CL_UNORM_INT16}
	case t.Signed:
		byBytes = map[int64]uint32{1: cl.CL_SIGNED_INT8, 2: cl.CL_SIGNED_INT16, 4: cl.CL_SIGNED_INT32}
	default:
		byBytes = map[int64]uint32{1: cl.CL_UNSIGNED_INT8, 2: cl.CL_UNSIGNED_INT16, 4: cl.CL_UNSIGNED_INT32}
	}
	orders := map[int64]uint32{1: cl.CL_R, 2: cl.CL_RG, 4: cl.CL_RGBA}
	return cl.ImageFormat{Order: orders[t.Channels], Type: byBytes[t.ChannelBytes]}
}

func (d *device) copyImage(c backend.CopyImage, event *uintptr) error {
	i := c.Image.(*image)
	shape := i.spec.Shape
	origin, region := make([]int64, 3), []int64{shape.At(0), shape.At(1), shape.At(2)}
	b := c.Buffer.(*buffer)
	whole := cmp.Or(b.parent, b).memory // PoCL crashes on a sub-buffer here
	if c.ToBuffer {
		return call(d.EnqueueCopyImageToBuffer, d.queue, i.memory, whole, origin, region, b.offset, 0, nil, event)
	}
	return call(d.EnqueueCopyBufferToImage, d.queue, whole, i.memory, b.offset, origin, region, 0, nil, event)
}

var addressModes = map[backend.AddressMode]int{
	backend.Clamp:  cl.CL_ADDRESS_CLAMP_TO_EDGE,
	backend.Border: cl.CL_ADDRESS_CLAMP,
	backend.Wrap:   cl.CL_ADDRESS_REPEAT,
	backend.Mirror: cl.CL_ADDRESS_MIRRORED_REPEAT,
}

// sampler returns a sampler, which lives as long as the device.
func (d *device) sampler(s backend.Sampler) (uintptr, error) {
	if known := d.samplers[s]; known != 0 {
		return known, nil
	}
	if s.Address[0] != s.Address[1] || s.Address[0] != s.Address[2] {
		return 0, fmt.Errorf("%w: an OpenCL sampler has one address mode for all axes", backend.ErrCannotLaunch)
	}
	normalized, filter := 0, cl.CL_FILTER_NEAREST
	if s.Normalized {
		normalized = 1
	}
	if s.Linear {
		filter = cl.CL_FILTER_LINEAR
	}
	sampler, err := create(d.CreateSampler, d.context, normalized, addressModes[s.Address[0]], filter)
	if err == nil {
		d.samplers[s] = sampler
	}
	return sampler, err
}
