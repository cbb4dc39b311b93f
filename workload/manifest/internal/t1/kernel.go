package t1

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// kernel is what is compiled.
type kernel struct {
	Program
	api      backend.API
	name     string
	words    map[string]bool // those of its source and its name
	fastMath bool
}

func readAPI(n *node) backend.API {
	var titles []string
	for _, api := range backend.APIs() {
		if strings.EqualFold(n.text(), string(api)) {
			return api
		}
		titles = append(titles, api.Title())
	}
	n.fail("%s is not supported, only %s", n.text(), strings.Join(titles, " and "))
	return ""
}

var (
	word     = regexp.MustCompile(`\w+`)
	fastMath = regexp.MustCompile(`use_fast_math|fast-relaxed-math|unsafe-math`)

	// hostOption matches what is meant for a host's compiler or picks a card, and so changes no result.
	hostOption = regexp.MustCompile(`(?:^| )(?:-O[1-3]\b|--?(?:Xcompiler|compiler-options|ccbin|` +
		`arch|gpu-architecture|gencode|generate-code|code|gpu-code)[= ]\S+)`)
)

func (f *file) readKernel() {
	k := &f.kernel
	k.name = f.spec.need("KernelName").text()
	if types := texts(f.spec.get("KernelTypeNames")); types != nil {
		k.name += "<" + strings.Join(types, ", ") + ">"
	}
	options := strings.Join(texts(f.spec.get("CompilerOptions")), " ")
	k.fastMath = fastMath.MatchString(options)
	for _, option := range hostOption.FindAllString(options, -1) {
		f.ignored = append(f.ignored, "the compiler option "+strings.TrimSpace(option))
	}

	name := f.spec.need("KernelFile")
	program, err := f.shared.Program(f.find(name), hostOption.ReplaceAllString(options, ""), k.api.Language())
	if err != nil {
		name.fail("%w", err)
	}
	k.Program = program
	k.words = map[string]bool{}
	for _, w := range word.FindAllString(k.All+" "+k.name+" "+options, -1) {
		k.words[w] = true
	}
}

func texts(n *node) []string {
	var all []string
	for _, item := range n.list() {
		all = append(all, item.text())
	}
	return all
}

// find returns the path of a file that a node names. The tools look beside
// the T1 file, in the folder above it, and in the working directory.
func (f *file) find(n *node) string {
	name := filepath.FromSlash(strings.ReplaceAll(n.text(), `\`, "/"))
	if filepath.IsAbs(name) {
		return name
	}
	folder := filepath.Dir(f.path)
	for _, path := range []string{filepath.Join(folder, name), filepath.Join(folder, "..", name), name} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return filepath.Join(folder, name)
}

// kernelName puts the parameters' values into the name, as into a template's arguments.
func (f *file) kernelName(c workload.Case) string {
	return word.ReplaceAllStringFunc(f.kernel.name, func(w string) string {
		if f.isParam(w) {
			return c.Params.Get(w)
		}
		return w
	})
}

// macros returns those of the options, the parameters, and those of the tool's own that the source mentions.
func (f *file) macros(c workload.Case, g backend.Geometry) []backend.Define {
	macros := slices.Clone(c.Params)
	isTaken := func(d backend.Define) bool {
		return slices.ContainsFunc(macros, func(other backend.Define) bool { return other.Name == d.Name })
	}
	for _, d := range slices.Backward(f.kernel.Defines) {
		if !isTaken(d) {
			macros = append(macros, d)
		}
	}
	for _, d := range f.toolMacros(g) {
		if f.kernel.words[d.Name] && !isTaken(d) {
			macros = append(macros, d)
		}
	}
	return macros
}

func (f *file) toolMacros(g backend.Geometry) []backend.Define {
	var macros []backend.Define
	addAxes := func(spell func(string) string) {
		for axis, letter := range axisNames {
			macros = append(macros,
				backend.Define{Name: spell("block_size_" + letter), Value: strconv.FormatInt(g.Local.At(axis), 10)},
				backend.Define{Name: spell("grid_size_" + letter), Value: strconv.FormatInt(g.Groups().At(axis), 10)})
		}
	}
	if f.kernelTuner {
		addAxes(strings.ToLower)
		macros = append(macros, backend.Define{Name: "kernel_tuner", Value: "1"})
	}
	for _, name := range f.settings {
		macros = append(macros, backend.Define{Name: name, Value: macroText(f.constants[name])})
	}
	if f.settings != nil {
		addAxes(strings.ToUpper)
	}
	return macros
}

// declares reports whether the source has a variable of some name in a device's memory.
func (k *kernel) declares(name string) bool {
	declaration := regexp.MustCompile(`__(constant|device)__[^;(){}]*\b` + regexp.QuoteMeta(name) + `\s*[\[;=,]`)
	return declaration.MatchString(k.All)
}
