package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// Validate checks what can be checked without a device.
func (s Sweep) Validate() error {
	w := s.Workload
	if w == nil || w.Describe == nil || len(w.Variants) == 0 {
		return errors.New("a workload needs a Describe function and at least one variant")
	}
	if !slices.Contains([]backend.Math{"", backend.Strict, backend.Fast, backend.Native}, s.Math) {
		return fmt.Errorf("unknown math mode %q: use strict, fast or native", s.Math)
	}
	return cmp.Or(s.validateSizes(), s.validateVariants(), s.validateLocals(), s.validateParams())
}

func (s Sweep) validateSizes() error {
	w := s.Workload
	for _, size := range s.Sizes {
		if len(w.Axes) == 0 {
			return fmt.Errorf("%s takes no size", w.Name)
		}
		if len(size) != len(w.Axes) || slices.Min(size) < 1 {
			return fmt.Errorf("size %s does not suit %s, which takes %s", size, w.Name, strings.Join(w.Axes, " x "))
		}
	}
	return nil
}

func (s Sweep) validateVariants() error {
	w := s.Workload
	var known []string
	for _, v := range w.Variants {
		known = append(known, v.Name)
	}
	for _, name := range s.Variants {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no variant %q, only %s", w.Name, name, strings.Join(known, ", "))
		}
	}
	if w.Reference != "" && !slices.Contains(known, w.Reference) {
		return fmt.Errorf("the reference of %s is not one of its variants", w.Name)
	}
	return nil
}

func (s Sweep) validateLocals() error {
	mostDims := 0
	for _, v := range s.SelectedVariants() {
		mostDims = max(mostDims, v.Dims, 1)
	}
	for _, local := range s.Locals {
		if len(local) > mostDims {
			return fmt.Errorf("local size %s has more dimensions than the launch of %s", local, s.Workload.Name)
		}
	}
	return nil
}

func (s Sweep) validateParams() error {
	params := s.selectedParams()
	for name, values := range s.Params {
		i := slices.IndexFunc(params, func(p workload.Param) bool { return p.Name == name })
		if i < 0 {
			return fmt.Errorf("%s has no parameter %q; it has %s", s.Workload.Name, name, spellNames(params))
		}
		p := params[i]
		for _, value := range values {
			if !p.Open && !slices.Contains(p.Values, value) {
				return fmt.Errorf("parameter %s of %s cannot be %q, only %s",
					name, s.Workload.Name, value, strings.Join(p.Values, ", "))
			}
		}
	}
	return nil
}

func spellNames(params []workload.Param) string {
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	return cmp.Or(strings.Join(slices.Compact(names), ", "), "none")
}
