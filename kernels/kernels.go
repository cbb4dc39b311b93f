// Package kernels holds the sources of the built-in workloads. cuda/NAME.cu is the twin of opencl/NAME.cl.
//
// Names in capitals that a file does not define are macros from package
// builtin: the parameters, the local size, and UNROLL, which unrolls a loop on a GPU.
package kernels

import (
	"embed"

	"github.com/twinbench/twinbench/backend"
)

//go:embed cuda opencl
var files embed.FS

// Source returns an API's file of the given name, which has no extension. Its text is empty if there is none.
func Source(api backend.API, name string) backend.Source {
	if api == backend.CUDA {
		name += ".cu"
	} else {
		name += ".cl"
	}
	text, _ := files.ReadFile(string(api) + "/" + name)
	return backend.Source{Name: name, Text: string(text)}
}
