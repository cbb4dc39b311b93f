package backendtest

import (
	_ "embed"
	"errors"
	"slices"

	"github.com/twinbench/twinbench/backend"
)

var (
	//go:embed images.cu
	cudaImages string
	//go:embed images.cl
	openclImages string

	imageTexts = map[string]string{backend.CUDACpp.Name: cudaImages, backend.OpenCLC.Name: openclImages}
)

// images checks a device that has them: its signatures, copies, samplers and limits.
func (s suite) images() {
	device, ok := s.device.(backend.ImageDevice)
	if !ok {
		s.Skip("the device has no images")
	}
	spec := backend.ImageSpec{
		ImageUse: backend.ImageUse{Form: backend.Image2D, Writes: true},
		Shape:    backend.Dims{3, 2},
		Texel:    backend.Texel{Channels: 1, ChannelBytes: 4, Real: true},
	}
	to, err := device.NewImage(spec, nil)
	if errors.Is(err, backend.ErrCannotLaunch) {
		s.Skip(err)
	}
	s.ok(err)
	s.Cleanup(to.Free)

	kernel := s.shiftKernel()
	oneGroup := backend.Geometry{Global: spec.Shape, Local: spec.Shape}
	border := [3]backend.AddressMode{backend.Border, backend.Border, backend.Border}
	for sampler, want := range map[backend.Sampler][]float32{
		{}:                              {4, 4, 8, 20, 20, 24},
		{Address: border}:               {0, 4, 8, 0, 20, 24},
		{Linear: true}:                  {8, 8, 12, 20, 20, 24},
		{Linear: true, Address: border}: {0, 8, 12, 0, 15, 18},
	} {
		spec.Writes, spec.Sampler = false, sampler
		from, err := device.NewImage(spec, nil)
		s.ok(err)
		s.Cleanup(from.Free)
		args := []backend.Arg{{Image: from}, {Image: to}, {Sampler: &sampler}}[:len(kernel.Params())]
		data, err := s.upload(make([]byte, 2*backend.SliceAlignment)).Slice(backend.SliceAlignment, spec.Bytes())
		s.ok(err)
		s.Cleanup(data.Free)
		s.ok(s.device.Queue(
			backend.Upload{To: data, From: backend.Bytes([]float32{4, 8, 12, 20, 24, 28})},
			backend.CopyImage{Image: from, Buffer: data},
			backend.Launch{Kernel: kernel, Geometry: oneGroup, Args: args},
			backend.CopyImage{Image: to, Buffer: data, ToBuffer: true},
		))
		if got := backend.Values[float32](s.download(data)); !slices.Equal(got, want) {
			s.Errorf("the sampler %+v gave %v, want %v", sampler, got, want)
		}
	}

	if s.device.Queue(backend.CopyImage{Image: to, Buffer: s.upload(make([]byte, 20))}) == nil {
		s.Error("an image of 24 bytes was copied from a buffer of 20")
	}
	spec.Shape = backend.Dims{1 << 30, 1}
	if _, err := device.NewImage(spec, nil); !errors.Is(err, backend.ErrCannotLaunch) {
		s.Errorf("an image of %s gave %v", spec.Shape, err)
	}
}

func (s suite) shiftKernel() backend.Kernel {
	language := s.device.Info().API.Language()
	program, err := s.device.Compile(backend.Source{
		Name: "images" + language.Extension, Text: imageTexts[language.Name],
		Kernels: []string{"shift"}, Signatures: true,
	})
	s.ok(err)
	s.Cleanup(program.Free)
	kernel, err := program.Kernel("shift")
	s.ok(err)
	params := kernel.Params()
	read := backend.ImageUse{Form: backend.Image2D, Sees: backend.Reals}
	if len(params) < 2 || params[0].Image != read || params[1].Image.Form != read.Form || !params[1].Image.Writes {
		s.Fatalf("the signature is %+v", params)
	}
	return kernel
}
