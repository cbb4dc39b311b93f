package cuda

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/format/csource"
)

var (
	textureReference = regexp.MustCompile(`\btexture\s*<`)
	missingName      = regexp.MustCompile(`^__nv_name_map\(\d+\): error`)
	hostError        = regexp.MustCompile(
		`host (functions|variables) are not allowed|(cannot|could not) open source file`)
	missingHeader = regexp.MustCompile(
		`(?m)^(.*)\((\d+)\): catastrophic error: (?:cannot|could not) open source file "(.*?)"`)
)

// afterRefusal turns to nvcc for a file that NVRTC refused for its host code, or else explains the refusal.
func (t toolchain) afterRefusal(source backend.Source, in nvrtc.Input, log string) (build, error) {
	explanation := explainSource(source, log)
	if explanation == "" && hostError.MatchString(log) {
		if nvcc := nvrtc.NVCC(); nvcc != "" {
			return compileWithNVCC(nvcc, t.target, in, source.Include)
		}
		explanation = explainHostCode(source, log)
	}
	if explanation != "" {
		log = explanation + "\n" + log
	}
	return build{}, &backend.BuildError{Log: log}
}

// explainSource names a fault that nvcc would find too, or returns "".
func explainSource(source backend.Source, log string) string {
	code := csource.Code(source.Text)
	if at := textureReference.FindStringIndex(code); at != nil {
		line := strings.Count(code[:at[0]], "\n") + 1
		return fmt.Sprintf("%s(%d): error: texture references were removed in CUDA 12; "+
			"pass a pointer and read it with __ldg instead", source.Name, line)
	}
	firstError := (&backend.BuildError{Log: log}).Error()
	if !missingName.MatchString(firstError) {
		return ""
	}
	var kernels []string
	for _, f := range csource.Functions(source.Text) {
		if f.Kernel {
			kernels = append(kernels, f.Name)
		}
	}
	wanted := slices.Concat(source.Kernels, source.Symbols)
	return fmt.Sprintf("%s: error: it does not define %s; its kernels are: %s",
		source.Name, strings.Join(wanted, " and "), strings.Join(kernels, ", "))
}

// explainHostCode says what to hide from NVRTC on a machine without nvcc, or returns "".
func explainHostCode(source backend.Source, log string) string {
	const fence = "with #ifndef __CUDACC_RTC__ and #endif"
	var hostLines []string
	for _, f := range csource.Functions(source.Text) {
		if f.Host && !f.Kernel {
			hostLines = append(hostLines, fmt.Sprintf("%d-%d (%s)", f.First, f.Last, f.Name))
		}
	}
	if m := missingHeader.FindStringSubmatch(log); m != nil {
		file, line, header := m[1], m[2], m[3]
		if hostLines == nil {
			return fmt.Sprintf("%s(%s): error: %s was not found; name its folder under include, "+
				"install the CUDA toolkit's headers, or, if only host code needs it, fence it off %s",
				file, line, header, fence)
		}
		hostLines = slices.Insert(hostLines, 0, fmt.Sprintf("%s (%s, and any other header for the host)", line, header))
	}
	if hostLines == nil {
		return ""
	}
	return fmt.Sprintf("%s: error: NVRTC cannot compile host code, and nvcc is not installed; "+
		"install it, or fence off lines %s %s", source.Name, strings.Join(hostLines, ", "), fence)
}
