package draft

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

var serialEndings = strings.Fields(".c .cc .cpp .cxx .c++ .h .hpp .py")

// splitSerial takes the reference's file, if there is one, from among the kernels'.
func splitSerial(paths []string) (kernels []string, serial string, err error) {
	for _, path := range paths {
		_, isKernel := apiOf(path)
		switch {
		case isKernel || !slices.Contains(serialEndings, strings.ToLower(filepath.Ext(path))):
			kernels = append(kernels, path)
		case serial != "":
			return nil, "", fmt.Errorf("give one file as the reference, not both %s and %s", serial, path)
		default:
			serial = path
		}
	}
	if serial != "" && kernels == nil {
		return nil, "", errors.New(serial + " can be the reference, but it needs a kernel: " + filesAdvice())
	}
	return kernels, serial, nil
}

// writeReference writes the reference, or says how to give one.
func (w *writer) writeReference(path, folder string) error {
	switch {
	case path == "":
		w.line("\n# Without an expect, the devices and the local sizes are checked against each other.")
		w.line(`# To check the values, give an output an expression or a file, such as expect: "2*x[i]"` +
			" or expect: right.npy")
		return nil
	case strings.EqualFold(filepath.Ext(path), ".py"):
		return w.writeScript(path, files.Relative(folder, path))
	}
	return w.writeSource(path, files.Relative(folder, path))
}

func (w *writer) writeSource(path, name string) error {
	unit, err := cdecl.Read(path, preprocess.Options{Include: w.Include, Defines: w.Defines})
	if err != nil {
		return err
	}
	var matches []*match
	for _, f := range unit.Functions {
		if f.Name != "main" && f.Side != cdecl.Kernel {
			matches = append(matches, w.signature().match(serialFunctionOf(f)))
		}
	}
	if matches == nil {
		return fmt.Errorf("%s defines no function but main; move the work into a function that a reference can call",
			path)
	}
	best := bestOf(matches)
	w.line("\nreference:  # the outputs must be what this gives")
	w.line("  source: %s", quote(name))
	if best.inOrder() {
		w.line("  function: %s  # it is given the arguments below, in order", quote(best.Name))
	} else {
		w.line("  call: %s", quote(best.call()))
	}
	w.writeDoubts(best, matches)
	return nil
}

func serialFunctionOf(f *cdecl.Function) serialFunction {
	s := serialFunction{Name: f.Name, Void: f.Result.String() == "void"}
	for _, p := range f.Params {
		s.Params = append(s.Params, serialParam{
			Name: p.Name, Type: p.Type.Element(), Pointer: p.Type.Pointers > 0, Const: p.Type.Const,
			Default: preprocess.Join(p.Default),
		})
	}
	return s
}

// writeDoubts asks for what a match lacks, and names the functions that may be meant instead.
func (w *writer) writeDoubts(best *match, all []*match) {
	if missing := best.missing(); missing != nil {
		w.line("  # TODO: no argument of the kernel matches %s: put a value in place of each %s.",
			strings.Join(missing, ", "), unknown)
	}
	if unused := best.unusedOutputs(); len(unused) > 0 {
		w.line("  # TODO: nothing is passed for %s: make the reference write it, or give it an expect.",
			strings.Join(unused, ", "))
	}
	var others []string
	for _, m := range all {
		if m.Name != best.Name && len(others) < 8 {
			others = append(others, m.Name)
		}
	}
	if others != nil && best.likeness() == 0 {
		w.line("  # %s was chosen by its parameters alone. The file also has: %s",
			best.Name, strings.Join(others, ", "))
	}
	w.line("")
}

// affixes are what tells a kernel's name from its serial twin's, and a device's pointer from the host's.
var affixes = regexp.MustCompile(`^(d|h|dev|host|g|cpu|gpu|cuda|ocl|kernel|serial|ref|seq)_` +
	`|_(d|h|dev|host|cl|ref|seq|omp)$|_?(cpu|gpu|cuda|ocl|kernel|serial|reference|gold|sequential)$`)

// stem returns a name without its affixes, its case and its underscores.
func stem(name string) string {
	name = strings.ToLower(cdecl.Unqualified(name))
	if bare := affixes.ReplaceAllString(name, ""); bare != "" {
		name = bare
	}
	return strings.ReplaceAll(name, "_", "")
}
