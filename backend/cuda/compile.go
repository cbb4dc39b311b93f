package cuda

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/diskcache"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/internal/format/ptx"
)

// toolchain compiles for one architecture. It needs no device.
type toolchain struct {
	compiler *nvrtc.Compiler
	target   string
	delegate func(task []byte) ([]byte, error) // may be nil
}

func (t toolchain) String() string { return t.compiler.String() + " " + t.target }

// build is a compiled program.
type build struct {
	nvrtc.Output
	Compiler string
	Options  []string
}

// signatureProbe makes the compiler spell out a kernel's type, in the mangled name of an instance.
const signatureProbe = "\n#line 1 \"twinbench\"\ntemplate <class twinbench_type> __global__ void twinbench_signature() {}\n"

func signatureOf(kernel string) string { return "twinbench_signature<decltype(" + kernel + ")>" }

func (t toolchain) input(source backend.Source) nvrtc.Input {
	in := nvrtc.Input{Name: source.Name, Text: source.Expanded(), Names: slices.Clone(source.Kernels),
		Options: []string{"--gpu-architecture=" + t.target}}
	// NVRTC's defaults already round correctly, so Strict and Native add nothing.
	if source.Math == backend.Fast {
		in.Options = append(in.Options, "--use_fast_math")
	}
	if source.LineInfo {
		in.Options = append(in.Options, "--generate-line-info")
	}
	in.Options = append(in.Options, source.Options...)
	for _, symbol := range source.Symbols {
		in.Names = append(in.Names, "&"+symbol)
	}
	if source.Signatures {
		in.Text += signatureProbe
		for _, kernel := range source.Kernels {
			in.Names = append(in.Names, signatureOf(kernel))
		}
	}
	return in
}

func (t toolchain) compile(source backend.Source) (build, error) {
	in := t.input(source)
	var installed string
	if info, err := os.Stat(t.compiler.Path); err == nil {
		installed = fmt.Sprint(info.Size(), info.ModTime())
	}
	key := fmt.Sprintf("%q %q %q", in, source.Include, []string{t.compiler.Path, t.compiler.String(), installed})
	return diskcache.Get(source.CacheDir, key, func() (build, bool, error) {
		b, err := t.withNVRTC(source, in)
		if !errors.Is(err, nvrtc.ErrCompile) {
			return b, err == nil, err
		}
		b, err = t.afterNVRTC(source, in, b.Log)
		return b, false, err // the key does not cover nvcc and the host's headers
	})
}

// deprecation is what CUDA 12 says of every kernel for an older card, which its author cannot mend.
var deprecation = regexp.MustCompile(`(?m)^nv(rtc|cc):? warning ?: (Support for offline compilation for a|A)rchitectures prior to .*\n?`)

func (t toolchain) withNVRTC(source backend.Source, in nvrtc.Input) (b build, err error) {
	b = build{Compiler: t.compiler.String() + " " + t.target, Options: in.Options}
	if strings.Contains(source.Text, "include") {
		toolkit := nvrtc.IncludeFolders(t.compiler)
		in.Headers, in.Options = headersFor(source, toolkit), slices.Clone(in.Options)
		for _, folder := range slices.Concat(source.Include, toolkit) {
			in.Options = append(in.Options, "--include-path="+folder)
		}
	}
	// NVRTC's own cache, which came with 12.9, has served a kernel built with --use_fast_math in place of a strict one.
	if t.compiler.Major > 12 || t.compiler.Major == 12 && t.compiler.Minor >= 9 {
		in.Options = append(slices.Clip(in.Options), "--no-cache")
	}
	b.Output, err = t.runNVRTC(in)
	b.Log = deprecation.ReplaceAllString(b.Log, "")
	return b, err
}

var (
	textureReference = regexp.MustCompile(`\btexture\s*<`)
	hostError        = regexp.MustCompile(`host functions are not allowed|host variables are not allowed|(cannot|could not) open source file`)
	missingName      = regexp.MustCompile(`^__nv_name_map\(\d+\): error`)
	missingHeader    = regexp.MustCompile(`(?m)^(.*)\((\d+)\): catastrophic error: (?:cannot|could not) open source file "(.*?)"`)
)

// afterNVRTC turns to nvcc for a file that NVRTC refused for its host code, or else explains the refusal.
func (t toolchain) afterNVRTC(source backend.Source, in nvrtc.Input, log string) (build, error) {
	refuse := func(format string, args ...any) (build, error) {
		return build{}, &backend.BuildError{Log: fmt.Sprintf(format, args...) + "\n" + log}
	}
	code := csource.Code(source.Text)
	if at := textureReference.FindStringIndex(code); at != nil {
		return refuse("%s(%d): error: texture references were removed in CUDA 12; pass a pointer and read it with __ldg instead",
			source.Name, strings.Count(code[:at[0]], "\n")+1)
	}
	var kernels, hostLines []string
	for _, f := range csource.Functions(source.Text) {
		if f.Kernel {
			kernels = append(kernels, f.Name)
		} else if f.Host {
			hostLines = append(hostLines, fmt.Sprintf("%d-%d (%s)", f.First, f.Last, f.Name))
		}
	}
	switch nvcc := nvrtc.NVCC(); {
	case missingName.MatchString((&backend.BuildError{Log: log}).Error()):
		return refuse("%s: error: it does not define %s; its kernels are: %s", source.Name,
			strings.Join(slices.Concat(source.Kernels, source.Symbols), " and "), strings.Join(kernels, ", "))
	case !hostError.MatchString(log):
		return build{}, &backend.BuildError{Log: log}
	case nvcc != "":
		return compileWithNVCC(nvcc, t.target, in, source.Include)
	}
	if m := missingHeader.FindStringSubmatch(log); m != nil {
		if hostLines == nil {
			return refuse("%s(%s): error: %s was not found; name its folder under include, install the CUDA toolkit's headers, "+
				"or, if only host code needs it, fence it off with #ifndef __CUDACC_RTC__ and #endif", m[1], m[2], m[3])
		}
		hostLines = slices.Insert(hostLines, 0, fmt.Sprintf("%s (%s, and any other header for the host)", m[2], m[3]))
	} else if hostLines == nil {
		return build{}, &backend.BuildError{Log: log}
	}
	return refuse("%s: error: NVRTC cannot compile host code, and nvcc is not installed; install it, or fence off lines %s with #ifndef __CUDACC_RTC__ and #endif",
		source.Name, strings.Join(hostLines, ", "))
}

// params returns a kernel's parameters: their sizes from the PTX, and their types if the probe was compiled.
func (b build) params(kernel string) []backend.Param {
	var params []backend.Param
	for _, bytes := range ptx.ParamBytes(b.PTX, b.Lowered[kernel]) {
		params = append(params, backend.Param{Bytes: bytes})
	}
	_, list, _ := strings.Cut(demangle.Filter(b.Lowered[signatureOf(kernel)]), "<void (")
	if types := csource.Split(strings.TrimSuffix(list, ")>()")); len(types) == len(params) {
		for i, text := range types {
			p := csource.ParseParam(text, false)
			params[i].Type, params[i].Pointer = p.Type, p.Pointer
		}
	}
	return params
}
