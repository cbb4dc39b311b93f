package cuda

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cu"
)

// image is an array or a view of linear memory, with a texture object and, if it is written, a surface object.
type image struct {
	device           *device
	spec             backend.ImageSpec
	array            uintptr
	texture, surface uint64
	handles          backend.Buffer // both, on the device, for [backend.Bind]; nil until needed
}

func (i *image) Spec() backend.ImageSpec { return i.spec }

// ViewsSlices implements [backend.ImageDevice].
func (d *device) ViewsSlices() bool { return true }

// NewImage implements [backend.ImageDevice].
func (d *device) NewImage(spec backend.ImageSpec, viewed backend.Buffer) (backend.Image, error) {
	defer d.enter()()
	if err := d.checkImage(spec); err != nil {
		return nil, err
	}
	i := &image{device: d, spec: spec}
	if err := i.create(viewed); err != nil {
		i.Free()
		return nil, err
	}
	return i, nil
}

func (i *image) create(viewed backend.Buffer) error {
	d, spec := i.device, i.spec
	var resource cu.ResourceDescriptor
	if spec.Form == backend.ImageBuffer {
		resource = cu.ResourceDescriptor{
			Type: cu.CU_RESOURCE_TYPE_LINEAR, Memory: address(viewed, 0), Bytes: spec.Bytes(),
			Format: formatOf(spec.Texel), Channels: uint32(spec.Texel.Channels),
		}
	} else {
		if err := d.call(d.ArrayCreate, &i.array, new(arrayOf(spec))); err != nil {
			return err
		}
		resource = cu.ResourceDescriptor{Type: cu.CU_RESOURCE_TYPE_ARRAY, Memory: uint64(i.array)}
	}
	if err := d.call(d.TexObjectCreate, &i.texture, &resource, new(textureOf(spec)), nil); err != nil {
		return err
	}
	if !spec.Writes {
		return nil
	}
	return d.call(d.SurfObjectCreate, &i.surface, &resource)
}

func (i *image) Free() {
	d := i.device
	defer d.enter()()
	d.CtxSynchronize.Call() // kernels that take it may still be queued
	if i.handles != nil {
		i.handles.Free()
	}
	if i.surface != 0 {
		d.SurfObjectDestroy.Call(i.surface)
	}
	if i.texture != 0 {
		d.TexObjectDestroy.Call(i.texture)
	}
	if i.array != 0 {
		d.ArrayDestroy.Call(i.array)
	}
	*i = image{device: d, spec: i.spec}
}

func formatOf(t backend.Texel) uint32 {
	switch {
	case t.Real:
		return map[int64]uint32{2: cu.CU_AD_FORMAT_HALF, 4: cu.CU_AD_FORMAT_FLOAT}[t.ChannelBytes]
	case t.Signed:
		return map[int64]uint32{
			1: cu.CU_AD_FORMAT_SIGNED_INT8, 2: cu.CU_AD_FORMAT_SIGNED_INT16, 4: cu.CU_AD_FORMAT_SIGNED_INT32,
		}[t.ChannelBytes]
	}
	return map[int64]uint32{
		1: cu.CU_AD_FORMAT_UNSIGNED_INT8, 2: cu.CU_AD_FORMAT_UNSIGNED_INT16, 4: cu.CU_AD_FORMAT_UNSIGNED_INT32,
	}[t.ChannelBytes]
}

// arrayOf describes an image's array, in which an axis that it lacks is 0, and layers are depth.
func arrayOf(spec backend.ImageSpec) cu.ArrayDescriptor {
	var extent [3]int64
	copy(extent[:], spec.Shape)
	array := cu.ArrayDescriptor{
		Width: extent[0], Height: extent[1], Depth: extent[2],
		Format: formatOf(spec.Texel), Channels: uint32(spec.Texel.Channels),
	}
	switch spec.Form {
	case backend.Image1DLayered:
		array.Height, array.Depth = 0, extent[1]
		array.Flags = cu.CUDA_ARRAY3D_LAYERED
	case backend.Image2DLayered:
		array.Flags = cu.CUDA_ARRAY3D_LAYERED
	case backend.ImageCubemap:
		array.Flags = cu.CUDA_ARRAY3D_CUBEMAP
	}
	if spec.Writes {
		array.Flags |= cu.CUDA_ARRAY3D_SURFACE_LDST
	}
	return array
}

var addressModes = map[backend.AddressMode]uint32{
	backend.Clamp:  cu.CU_TR_ADDRESS_MODE_CLAMP,
	backend.Border: cu.CU_TR_ADDRESS_MODE_BORDER,
	backend.Wrap:   cu.CU_TR_ADDRESS_MODE_WRAP,
	backend.Mirror: cu.CU_TR_ADDRESS_MODE_MIRROR,
}

// sampledAxes leaves out the layers of a form.
func sampledAxes(form backend.ImageForm) int {
	if form == backend.Image1DLayered {
		return 1
	}
	return form.Axes()
}

func textureOf(spec backend.ImageSpec) cu.TextureDescriptor {
	var texture cu.TextureDescriptor
	sampler := spec.Sampler
	if spec.Form == backend.ImageBuffer {
		sampler = backend.Sampler{} // linear memory is fetched by index
	}
	// A row is held as a plane of height 1, and a border along its y would be blended in.
	for axis, mode := range sampler.Address[:sampledAxes(spec.Form)] {
		texture.AddressModes[axis] = addressModes[mode]
	}
	if sampler.Linear {
		texture.FilterMode = cu.CU_TR_FILTER_MODE_LINEAR
	}
	if sampler.Normalized {
		texture.Flags |= cu.CU_TRSF_NORMALIZED_COORDINATES
	}
	if !spec.Texel.Real && !spec.Texel.Scaled {
		texture.Flags |= cu.CU_TRSF_READ_AS_INTEGER
	}
	return texture
}

// handle returns the surface object for a kernel that writes, and else the texture object.
func (i *image) handle(writes bool) uint64 {
	if writes {
		return i.surface
	}
	return i.texture
}

func (i *image) copy(c backend.CopyImage) error {
	d := i.device
	array := arrayOf(i.spec)
	whole := cu.Copy3D{
		WidthBytes: array.Width * i.spec.Texel.Bytes(), Height: max(array.Height, 1), Depth: max(array.Depth, 1),
	}
	whole.From = cu.CopyEnd{
		MemoryType: cu.CU_MEMORYTYPE_DEVICE, Address: address(c.Buffer, 0),
		Pitch: whole.WidthBytes, Height: whole.Height,
	}
	whole.To = cu.CopyEnd{MemoryType: cu.CU_MEMORYTYPE_ARRAY, Array: i.array}
	if c.ToBuffer {
		whole.From, whole.To = whole.To, whole.From
	}
	return d.call(d.Memcpy3DAsync, &whole, d.stream)
}

// bind copies a handle from the device's memory, so that the host need not wait.
func (i *image) bind(c backend.Bind) error {
	const handleBytes = 8
	d := i.device
	if i.handles == nil {
		both := backend.Bytes([]uint64{i.texture, i.surface})
		handles, err := d.Alloc(int64(len(both)))
		if err != nil {
			return err
		}
		if err := d.Queue(backend.Upload{To: handles, From: both}); err != nil {
			handles.Free()
			return err
		}
		i.handles = handles
	}
	from := address(i.handles, 0)
	if c.Writes {
		from += handleBytes
	}
	return d.call(d.MemcpyDtoDAsync, address(c.Symbol, 0), from, handleBytes, d.stream)
}

func (d *device) checkImage(spec backend.ImageSpec) error {
	if err := spec.CheckShape(d.imageLimits(backend.ImageUse{Form: spec.Form})); err != nil {
		return err
	}
	if spec.Form == backend.ImageCubemap && (spec.Shape[0] != spec.Shape[1] || spec.Shape[2] != cubeFaces) {
		return fmt.Errorf("%w: a cubemap has six square faces, which %s is not", backend.ErrCannotLaunch, spec.Shape)
	}
	return spec.CheckShape(d.imageLimits(spec.ImageUse))
}
