package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	switch _, err := os.Stat(name); {
	case slices.Contains([]string{".cu", ".cl"}, filepath.Ext(name)):
		return nil, fmt.Errorf("%s is a kernel, not a manifest; `twinbench init` writes a manifest for it", name)
	case err == nil || strings.ContainsAny(name, `./\`):
		return manifest.Load(name)
	}
	return nil, fmt.Errorf("unknown workload %q: give a manifest, or one of %s", name, strings.Join(builtinNames(), ", "))
}

func builtinNames() []string {
	var names []string
	for _, w := range builtin.All() {
		names = append(names, w.Name)
	}
	return names
}
