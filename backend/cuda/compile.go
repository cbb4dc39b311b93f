package cuda

import (
	"errors"
	"regexp"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/nvrtc"
)

// deprecation is what NVRTC 12 says of every kernel for an older card, which its author cannot mend.
var deprecation = regexp.MustCompile(`(?m)^nvrtc: warning: Architectures prior to .*\n?`)

// toolchain compiles for one architecture. It needs no device.
type toolchain struct {
	compiler *nvrtc.Compiler
	target   string
}

func (t toolchain) options(source backend.Source) []string {
	options := []string{"--gpu-architecture=" + t.target}
	// NVRTC's defaults already round correctly, so Strict and Native add nothing.
	if source.Math == backend.Fast {
		options = append(options, "--use_fast_math")
	}
	return append(options, source.Options...)
}

func (t toolchain) compile(source backend.Source) (nvrtc.Output, error) {
	out, err := t.compiler.Compile(nvrtc.Input{
		Name: source.Name, Text: source.Expanded(), Options: t.options(source), Names: source.Kernels,
	})
	out.Log = deprecation.ReplaceAllString(out.Log, "")
	if errors.Is(err, nvrtc.ErrCompile) {
		err = &backend.BuildError{Log: out.Log}
	}
	return out, err
}
