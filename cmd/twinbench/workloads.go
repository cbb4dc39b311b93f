package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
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
		return nil, fmt.Errorf("%s is not a manifest; `twinbench init KERNEL %[1]s` writes one with it as the reference",
			name)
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
