package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
	"github.com/twinbench/twinbench/workload/manifest"
)

// findWorkload returns the workload that an argument names.
func findWorkload(name string) (*workload.Workload, error) {
	if name == selfTestName {
		return selfTest(), nil
	}
	if w := builtin.Find(name); w != nil {
		return w, nil
	}
	if isKernelFile(name) {
		return nil, fmt.Errorf("%s is a kernel, not a manifest; `twinbench init` writes a manifest for it", name)
	}
	if slices.Contains([]string{".c", ".cc", ".cpp", ".py"}, filepath.Ext(name)) {
		return nil, fmt.Errorf(
			"%s is not a manifest; `twinbench init KERNEL %[1]s` writes one with it as the reference", name)
	}
	_, err := os.Stat(name)
	looksLikePath := strings.ContainsAny(name, `./\`)
	if err == nil || looksLikePath {
		return manifest.Load(name)
	}
	known := strings.Join(builtinNames(), ", ")
	return nil, fmt.Errorf("unknown workload %q: give a manifest, or one of %s", name, known)
}

func isKernelFile(name string) bool {
	extension := filepath.Ext(name)
	inLanguage := func(api backend.API) bool { return api.Language().Extension == extension }
	return extension != "" && slices.ContainsFunc(backend.APIs(), inLanguage)
}

func builtinNames() []string {
	var names []string
	for _, w := range builtin.All() {
		names = append(names, w.Name)
	}
	return names
}

// sayNotes says what the workloads have to, and which of a file's configurations a command that does not search takes.
func (f *caseFlags) sayNotes(console *console, sweeps []bench.Sweep) {
	for _, sweep := range sweeps {
		w := sweep.Workload
		for _, note := range w.Notes {
			console.say(note)
		}
		staysAtDefault := func(p workload.Param) bool {
			return !p.Swept && len(p.Values) > 1 && sweep.Params[p.Name] == nil
		}
		if !f.searches && w.Origin != "" && slices.ContainsFunc(w.Variants[0].Params, staysAtDefault) {
			console.say(w.Origin + " has too many configurations to take them all, so its parameters keep " +
				"their defaults; --param chooses others, and `twinbench tune` searches them")
		}
	}
}
