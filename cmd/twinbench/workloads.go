package main

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

// findWorkload returns the workload that an argument names.
func findWorkload(name string) (*workload.Workload, error) {
	if w := builtin.Find(name); w != nil {
		return w, nil
	}
	return nil, fmt.Errorf("unknown workload %q: the built-in ones are %s", name, strings.Join(builtinNames(), ", "))
}

func builtinNames() []string {
	var names []string
	for _, w := range builtin.All() {
		names = append(names, w.Name)
	}
	return names
}
