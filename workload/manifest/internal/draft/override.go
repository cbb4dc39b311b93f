package draft

import (
	"maps"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// override says how a macro that the source defines is given another value.
type override struct {
	with []backend.Define // what must be defined along with it
}

// canOverride reports whether a manifest can give a macro another value.
func (s *source) canOverride(name string) bool {
	if _, known := s.override[name]; !known {
		s.override[name] = s.findOverride(s.Macros[name])
	}
	return s.override[name] != nil
}

// findOverride tries defining each macro that guards a definition, as N does in "#ifndef N", "#define ROWS 64".
func (s *source) findOverride(macro *preprocess.Macro) *override {
	if macro == nil || macro.Given {
		return nil
	}
	guards := macro.Guards
	if macro.Overridable {
		guards = []string{macro.Name}
	}
	for _, guard := range guards {
		own := s.Macros[guard]
		if own != nil && (len(own.Body) == 0 || guard != macro.Name && own.Line < macro.Line-maxGroupLines) {
			continue // it guards a whole header
		}
		if o := s.overrideBy(macro, guard); o != nil {
			return o
		}
	}
	return nil
}

// maxGroupLines is how far apart the definitions under one guard can be.
const maxGroupLines = 12

func (s *source) overrideBy(macro *preprocess.Macro, guard string) *override {
	value := "1"
	if own := s.Macros[guard]; own != nil {
		value = preprocess.Join(own.Body)
	}
	o := &override{with: []backend.Define{{Name: guard, Value: value}}}
	changed, err := s.readWith(slices.Concat(s.types, o.with)...)
	if err != nil || len(changed.Kernels()) != len(s.Kernels()) {
		return nil
	}
	if now := changed.Macros[macro.Name]; now != nil && !now.Given {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.Macros)) {
		lost := s.Macros[name]
		switch {
		case changed.Macros[name] != nil:
		case lost.FunctionLike:
			return nil
		default:
			o.with = append(o.with, backend.Define{Name: name, Value: preprocess.Join(lost.Body)})
		}
	}
	return o
}
