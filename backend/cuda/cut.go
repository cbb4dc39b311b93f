package cuda

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// parsed is a source as this toolchain's preprocessor would leave it.
type parsed struct {
	*cdecl.Unit
	source  backend.Source
	toolkit func() []string // the folders of its headers
}

func (t toolchain) parse(source backend.Source) (*parsed, error) {
	p := &parsed{source: source}
	p.toolkit = sync.OnceValue(func() []string { return nvrtc.IncludeFolders(t.compiler) })
	_, arch, _ := strings.Cut(t.target, "_")
	version := fmt.Sprint(t.compiler.Major*1000 + t.compiler.Minor*10)
	options := preprocess.OptionsOf(source, backend.CUDACpp)
	options.HasHeader = p.hasHeader
	options.Defines = append([]backend.Define{
		{Name: "__CUDA_ARCH__", Value: arch + "0"},
		{Name: "__CUDACC_VER_MAJOR__", Value: fmt.Sprint(t.compiler.Major)},
		{Name: "__CUDACC_VER_MINOR__", Value: fmt.Sprint(t.compiler.Minor)},
		{Name: "CUDART_VERSION", Value: version},
		{Name: "CUDA_VERSION", Value: version},
	}, options.Defines...)
	var err error
	p.Unit, err = cdecl.Parse(source.Name, source.Text, options)
	return p, err
}

// hasHeader reports whether NVRTC would find a header that is not among the source's own.
func (p *parsed) hasHeader(name string) bool {
	return standIns[name] != "" || preprocess.Header{Name: name}.Find("", p.toolkit()) != ""
}

// needsCut reports whether NVRTC is sure to refuse the whole source.
func (p *parsed) needsCut() bool {
	return p.HasHostFunction() || slices.ContainsFunc(p.Variables, (*cdecl.Variable).IsImage) ||
		slices.ContainsFunc(p.Missing, func(h preprocess.Header) bool { return !p.hasHeader(h.Name) })
}

// providedNamespace matches those that a using directive may name in the cut source.
var providedNamespace = regexp.MustCompile(`^(std|cub|thrust|wmma|(cuda|nvcuda|cooperative_groups)(::.*)?)$`)

const providedNamespaces = "namespace std {} namespace cub {} namespace thrust {} namespace cuda {} " +
	"namespace nvcuda {} namespace cooperative_groups {}\n"

// deviceCode is what a source's kernels and symbols need of it.
type deviceCode struct {
	*parsed
	cut cdecl.Cut
}

func (p *parsed) deviceCode() deviceCode {
	roots := slices.Concat(p.source.Kernels, p.source.Symbols)
	if roots == nil { // the source is only being tried
		for _, kernel := range p.Kernels() {
			roots = append(roots, kernel.Name)
		}
	}
	return deviceCode{parsed: p, cut: p.Cut(roots, providedNamespace.MatchString)}
}

// forNVRTC returns the source with the headers that NVRTC can read, and stand-ins for what it used of the others.
func (d deviceCode) forNVRTC() (backend.Source, additions) {
	source, added := d.rewrite(func(h preprocess.Header) string {
		if d.hasHeader(h.Name) && d.canUse(h.Name) {
			return "#include <" + h.Name + ">"
		}
		return ""
	})
	if d.cut.Names["std"] {
		added.prelude += d.define(d.cut.Names, standardNames)
	}
	added.options = []string{"--device-as-default-execution-space"} // for constexpr functions
	return source, added
}

// forNVCC returns the source with the headers that nvcc finds.
func (d deviceCode) forNVCC() (backend.Source, additions) {
	source, added := d.rewrite(func(h preprocess.Header) string {
		if graphicsHeader.MatchString(h.Name) {
			return ""
		}
		return fmt.Sprintf("#if __has_include(<%[1]s>)\n#include <%[1]s>\n#endif", h.Name)
	})
	added.prelude += "#include <algorithm>\n#include <limits>\n" // which a missing header may have included
	added.options = []string{"--expt-relaxed-constexpr"}
	return source, added
}

func (d deviceCode) rewrite(missing func(preprocess.Header) string) (backend.Source, additions) {
	added := additions{prelude: backend.LineMark(1, "twinbench") + providedNamespaces}
	added.prelude += d.define(d.cut.Names, impliedNames)
	var edits []preprocess.Edit
	for _, tokens := range d.cut.Dropped {
		edits = append(edits, preprocess.Edit{Tokens: tokens})
	}
	for _, tokens := range d.cut.Images {
		edits = append(edits, preprocess.Edit{Tokens: tokens, Prefix: "__constant__ "})
	}
	for _, tokens := range d.cut.Reals { // NVRTC would not work out one that depends on another
		edits = append(edits, preprocess.Edit{Tokens: tokens, Prefix: "constexpr "})
	}
	if d.cut.Images != nil {
		added.prelude += imageReferences
	}
	rewritten := d.Rewrite(edits, missing)
	source := d.source
	source.Text = asUnderNVCC(rewritten.Text)
	added.headers = rewritten.Headers
	for name, text := range added.headers {
		added.headers[name] = asUnderNVCC(text)
	}
	return source, added
}

var nvccMacro = regexp.MustCompile(`\b(` + strings.Join(preprocess.NVCCMacros, "|") + `)\b`)

// asUnderNVCC makes a source's tests for nvcc and its system hold.
// Defining the macros would mislead the toolkit's headers.
func asUnderNVCC(text string) string { return nvccMacro.ReplaceAllLiteralString(text, "__CUDACC__") }

// deviceHeaders are the toolkit's headers that NVRTC can read. One that is slow to read is left out
// unless the device code has a name that comes from it.
var deviceHeaders = []struct{ header, names *regexp.Regexp }{
	{regexp.MustCompile(`^cooperative_groups`), regexp.MustCompile(`^cooperative_groups$`)},
	{regexp.MustCompile(`^curand_(kernel|mtgp32_kernel|normal|uniform)`), regexp.MustCompile(`^(curand|skipahead)`)},
	{regexp.MustCompile(`^cub/(cub\.|block/|warp/|thread/|util_(type|ptx))`), regexp.MustCompile(`^cub$`)},
	{regexp.MustCompile(`^(cuda/|nv/)`), regexp.MustCompile(`^(cuda|nv|NV_\w+)$`)},
	{regexp.MustCompile(`^(cuda_(fp\d+|bf16|pipeline\w*|awbarrier\w*)|mma|cuComplex|math_constants)\.h$`), nil},
}

func (d deviceCode) canUse(header string) bool {
	for _, known := range deviceHeaders {
		if known.header.MatchString(header) {
			return known.names == nil || mentions(d.cut.Names, known.names)
		}
	}
	return standIns[header] != ""
}

func mentions(names map[string]bool, pattern *regexp.Regexp) bool {
	for name := range names {
		if pattern.MatchString(name) {
			return true
		}
	}
	return false
}
