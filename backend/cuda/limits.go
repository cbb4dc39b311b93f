package cuda

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cu"
)

const cubeFaces = 6

// imageAttributes gives the attribute that limits each axis of a texture or a surface.
var imageAttributes = map[backend.ImageUse][]int{
	{Form: backend.Image1D}: {cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH},
	{Form: backend.Image2D}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT,
	},
	{Form: backend.Image3D}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH,
	},
	{Form: backend.Image1DLayered}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS,
	},
	{Form: backend.Image2DLayered}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS,
	},
	{Form: backend.ImageCubemap}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURECUBEMAP_WIDTH,
	},
	{Form: backend.ImageBuffer}:           {cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH},
	{Form: backend.Image1D, Writes: true}: {cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH},
	{Form: backend.Image2D, Writes: true}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT,
	},
	{Form: backend.Image3D, Writes: true}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH,
	},
	{Form: backend.Image1DLayered, Writes: true}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS,
	},
	{Form: backend.Image2DLayered, Writes: true}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS,
	},
	{Form: backend.ImageCubemap, Writes: true}: {
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH,
		cu.CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_WIDTH,
	},
}

// imageLimits returns the largest shape for a use, which is 0 if the card has no such images.
func (c *card) imageLimits(use backend.ImageUse) backend.Dims {
	var limits backend.Dims
	for _, which := range imageAttributes[backend.ImageUse{Form: use.Form, Writes: use.Writes}] {
		limits = append(limits, c.attribute(which))
	}
	switch {
	case limits == nil:
		return backend.Dims{0}
	case use.Form == backend.ImageCubemap:
		return append(limits, cubeFaces)
	}
	return limits
}
