package draft

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/internal/format/csource"
)

var (
	pythonFunction = regexp.MustCompile(`(?m)^def\s+(\w+)\s*\(([^)]*)\)[^\n]*((?:\n(?:[ \t][^\n]*)?)*)`)
	returnsValue   = regexp.MustCompile(`(?m)(^|:)[ \t]*return[ \t(]+[^\s#]`)
	takesArguments = regexp.MustCompile(`\b(argv|argparse)\b`)
	savesArrays    = regexp.MustCompile(`\.npy\b|\bsave\(|\bmmap_mode\b`)
)

// writeScript makes a command of a Python file, which the manifest calls name.
func (w *writer) writeScript(file, name string) error {
	text, err := textfile.Read(file, csource.MaxBytes)
	if err != nil {
		return err
	}
	var matches []*match
	for _, f := range pythonFunctions(text) {
		matches = append(matches, w.signature().match(f))
	}
	w.line("\nreference:  # the outputs must be what this gives")
	ready := takesArguments.MatchString(text) && savesArrays.MatchString(text)
	if ready || matches == nil {
		w.line("  command: [python3, %s]", quote(name))
		w.line("  # It must take a folder as its argument, read NAME.npy there for each of args, and overwrite %s.\n",
			cmp.Or(strings.Join(w.signature().outputs(), ".npy and "), "each output's")+".npy")
		return nil
	}
	best := bestOf(matches)
	w.line("  command:\n    - python3\n    - -c\n    - |")
	for _, line := range best.script(name) {
		w.line("      %s", line)
	}
	w.writeDoubts(best, matches)
	return nil
}

func pythonFunctions(text string) []serialFunction {
	var functions []serialFunction
	for _, m := range pythonFunction.FindAllStringSubmatch(text, -1) {
		f := serialFunction{Name: m[1], Void: !returnsValue.MatchString(m[3])}
		for _, declaration := range csource.Split(m[2]) {
			declaration, value, _ := strings.Cut(declaration, "=")
			name, _, _ := strings.Cut(declaration, ":")
			if anyName.MatchString(strings.TrimSpace(name)) {
				// Any of them may be an array.
				f.Params = append(f.Params, serialParam{Name: strings.TrimSpace(name), Pointer: true, Default: value})
			}
		}
		if f.Name != "main" {
			functions = append(functions, f)
		}
	}
	return functions
}

// script returns the lines of a program that calls a function in a Python file.
func (m *match) script(file string) []string {
	var values []string
	for i, p := range m.Params {
		switch {
		case m.values[i] != "":
			values = append(values, fmt.Sprintf("%s=args[%q]", p.Name, m.values[i]))
		case p.Default == "":
			values = append(values, p.Name+"="+unknown)
		}
	}
	statement := fmt.Sprintf("serial[%q](%s)", m.Name, strings.Join(values, ", "))
	var outputs []string
	for _, name := range m.kernel.outputs() {
		outputs = append(outputs, fmt.Sprintf("args[%q]", name))
	}
	if !m.Void && outputs != nil {
		statement = strings.Join(outputs, ", ") + " = " + statement
	}
	lines := []string{
		"import pathlib, runpy, sys, numpy",
		"folder = pathlib.Path(sys.argv.pop())",
		`args = {path.stem: numpy.load(path)[()] for path in folder.glob("*.npy")}`,
	}
	if folder := path.Dir(file); folder != "." {
		lines = append(lines, fmt.Sprintf("sys.path.insert(0, %q)", folder))
	}
	lines = append(lines, "serial = runpy.run_path("+strconv.Quote(file)+")", statement)
	for i, name := range m.kernel.outputs() {
		lines = append(lines, fmt.Sprintf("numpy.save(folder / %q, %s)", name+".npy", outputs[i]))
	}
	return lines
}
