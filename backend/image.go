package backend

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/base/units"
)

// An ImageDevice is a [Device] that has images: CUDA's textures and surfaces.
type ImageDevice interface {
	// NewImage returns an image of undefined contents or, for the form [ImageBuffer], a view of the given buffer.
	// If the device has no such image, the error wraps [ErrCannotLaunch].
	NewImage(spec ImageSpec, viewed Buffer) (Image, error)

	// ViewsSlices reports whether the buffer under an [ImageBuffer] may come from [Buffer.Slice].
	ViewsSlices() bool
}

// An Image is texels on a device. Kernels take it as [Arg.Image], or through [Bind].
type Image interface {
	Spec() ImageSpec
	Free()
}

// ImageSpec describes an image.
type ImageSpec struct {
	ImageUse
	Shape   Dims // x first, with as many axes as the form has
	Texel   Texel
	Sampler Sampler // for a language whose images carry their own
}

// Bytes returns the size of the packed texels.
func (s ImageSpec) Bytes() int64 { return Dims{s.Shape.Product(), s.Texel.Bytes()}.Product() }

// CheckShape reports whether the image is within a device's limit on each axis. An error wraps [ErrCannotLaunch].
func (s ImageSpec) CheckShape(limits Dims) error {
	if len(s.Shape) != s.Form.Axes() {
		return fmt.Errorf("the shape %s does not suit a %s image", s.Shape, s.Form)
	}
	if limits.Product() == 0 {
		return refuse("this device has no %s images", s.Form)
	}
	for axis, n := range s.Shape {
		if n > limits.At(axis) {
			return refuse("a %s image of %s is over the device's %s", s.Form, s.Shape, limits)
		}
	}
	return nil
}

// ImageUse is what a kernel does with an image. It is zero for anything else.
type ImageUse struct {
	Form   ImageForm
	Writes bool // it may: the image is a surface in CUDA, and not read_only in OpenCL
	Sees   Numbers
}

// Numbers is what a kernel takes an image's channels for. It is empty where that is not known.
type Numbers string

// The sorts of number.
const (
	Reals    Numbers = "reals"
	Integers Numbers = "integers"
)

// ImageForm is how a kernel addresses an image.
type ImageForm string

// The forms. The last axis of a layered image or a cubemap counts its layers or its six faces.
const (
	Image1D        ImageForm = "1D"
	Image2D        ImageForm = "2D"
	Image3D        ImageForm = "3D"
	Image1DLayered ImageForm = "layered 1D"
	Image2DLayered ImageForm = "layered 2D"
	ImageCubemap   ImageForm = "cubemap"
	ImageBuffer    ImageForm = "buffer" // a view of plain memory: tex1Dfetch's, and image1d_buffer_t
)

// Axes returns how many numbers the shape of such an image has.
func (f ImageForm) Axes() int {
	switch f {
	case Image1D, ImageBuffer:
		return 1
	case Image2D, Image1DLayered:
		return 2
	}
	return 3
}

// Texel is an element of an image.
type Texel struct {
	Channels     int64 // 1, 2 or 4
	ChannelBytes int64 // 1, 2 or 4
	Real, Signed bool

	// Scaled means that kernels see integers of 1 or 2 bytes as reals: in [0, 1], or [-1, 1] if they are signed.
	Scaled bool
}

// Bytes returns the texel's size.
func (t Texel) Bytes() int64 { return t.Channels * t.ChannelBytes }

// String spells the texel as in "4 channels of 8-bit unsigned integers".
func (t Texel) String() string {
	numbers := "unsigned integers"
	switch {
	case t.Real:
		numbers = "reals"
	case t.Signed:
		numbers = "signed integers"
	}
	if t.Scaled {
		numbers += " read as reals"
	}
	return fmt.Sprintf("%s of %d-bit %s", units.Count(t.Channels, "channel"), 8*t.ChannelBytes, numbers)
}

// Sampler says how coordinates find texels. The zero value takes the nearest, and clamps to the edge.
type Sampler struct {
	Linear     bool // neighbouring texels are blended
	Normalized bool // coordinates run from 0 to 1
	Address    [3]AddressMode
}

// AddressMode is what lies outside an image, along one axis.
type AddressMode int

// The address modes. The last two need normalized coordinates.
const (
	Clamp  AddressMode = iota // the texel at the edge
	Border                    // zero
	Wrap                      // the image again
	Mirror                    // its reflection
)

// CopyImage copies a whole image from or to a buffer, which holds its texels packed, x first.
// An image of the form [ImageBuffer] needs no copy, and takes none.
type CopyImage struct {
	Image    Image
	Buffer   Buffer
	ToBuffer bool
}

// Check implements [Command].
func (c CopyImage) Check(Info) error { return CheckRange(c.Buffer, 0, c.Image.Spec().Bytes()) }

// Bind makes a program's variable stand for an image, as a texture or surface reference does.
type Bind struct {
	Symbol Buffer // from [Program.Symbol]
	Image  Image
	Writes bool // as in [ImageUse]
}

// Check implements [Command].
func (c Bind) Check(Info) error {
	const handleBytes = 8
	return CheckRange(c.Symbol, 0, handleBytes)
}
