// Package kernels holds the sources of the built-in workloads. cuda/NAME.cu is the twin of opencl/NAME.cl.
//
// Names in capitals that a file does not define are macros from package
// builtin: the parameters, the local size, and UNROLL, which unrolls a loop on a GPU.
package kernels

import (
	"embed"
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

//go:embed cuda opencl
var files embed.FS

var include = regexp.MustCompile(`(?m)^#include "(.+)"`)

// Source returns an API's file of the given name, which has no extension. Its text is empty if there is none.
func Source(api backend.API, name string) backend.Source {
	if api == backend.CUDA {
		name += ".cu"
	} else {
		name += ".cl"
	}
	read := func(name string) string {
		text, _ := files.ReadFile(string(api) + "/" + name)
		return string(text)
	}
	text := read(name)
	// A driver cannot see embedded files, so the one header that a file may include is put in its place.
	if at := include.FindStringSubmatchIndex(text); at != nil {
		header, line := text[at[2]:at[3]], strings.Count(text[:at[1]], "\n")+1
		text = text[:at[0]] + backend.LineMark(1, header) + read(header) + backend.LineMark(line, name) + text[at[1]:]
	}
	return backend.Source{Name: name, Text: text}
}
