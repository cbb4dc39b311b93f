package opencl

import (
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// imageCall matches a read or a write, with the suffix that gives its type, and its image.
var imageCall = regexp.MustCompile(`\b(?:read|write)_image(f|h|i|ui)\s*\(\s*(\w+)`)

// readNumbers finds what the kernel takes each of its images for, which OpenCL does not tell. It goes
// by the kernel's own calls on that image or, if it has none, by all the calls in its source.
func (k *kernel) readNumbers(source backend.Source) {
	if !slices.ContainsFunc(k.params, func(p backend.Param) bool { return p.Image.Form != "" }) {
		return
	}
	unit, err := cdecl.Parse(source.Name, source.Text, preprocess.OptionsOf(source, backend.OpenCLC))
	if err != nil {
		return // it stays unknown
	}
	var body string
	for _, function := range unit.Find(k.name) {
		body += preprocess.Join(function.Body)
	}
	for i, p := range k.params {
		if p.Image.Form == "" {
			continue
		}
		onOthers := func(call []string) bool { return call[2] != p.Name }
		calls := slices.DeleteFunc(imageCall.FindAllStringSubmatch(body, -1), onOthers)
		if len(calls) == 0 {
			calls = imageCall.FindAllStringSubmatch(preprocess.Join(unit.Tokens), -1)
		}
		k.params[i].Image.Sees = numbersOf(calls)
	}
}

// numbersOf returns the sort of number that all of some calls have, or "".
func numbersOf(calls [][]string) backend.Numbers {
	var seen []backend.Numbers
	for _, call := range calls {
		if strings.HasSuffix(call[1], "i") {
			seen = append(seen, backend.Integers)
		} else {
			seen = append(seen, backend.Reals)
		}
	}
	if len(slices.Compact(seen)) != 1 {
		return ""
	}
	return seen[0]
}
