package manifest

import (
	"cmp"
	"errors"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/ctype"
	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// namedLayout returns the layout of a type of the source. Its fields have the names and the order
// that the first API's source gives them, so that twins are filled alike and can be compared.
func (s scope) namedLayout(f *field, name string) (*layout, error) {
	own, err := s.declaredLayout(f, name)
	if err != nil && !errors.Is(err, ctype.ErrUnknown) {
		return nil, err
	}
	twins := s.twins()
	all := make([]*layout, len(twins))
	for i, twin := range twins {
		if twin.target == s.target {
			all[i] = own
			continue
		}
		// What is wrong with another API's is told when that one runs.
		_ = abort.Try(func() { all[i], _ = twin.declaredLayout(f, twin.expand(f.typ)) })
	}
	first := cmp.Or(all...)
	if first == nil {
		return nil, err
	}
	for i, twin := range twins {
		if all[i] == nil {
			all[i] = twin.parameterLayout(f, first)
		}
		if twin.target == s.target {
			own = all[i]
		}
	}
	return paired(cmp.Or(own, first), first, all), nil
}

// twins returns the case's scope in an API for each section that the variant has: for its own, the scope itself.
// Another API's own parameters take their defaults.
func (s scope) twins() []scope {
	var twins []scope
	for _, api := range distinct(s.APIs, func(api backend.API) string { return s.variant.target(api).key }) {
		twin := s
		if s.variant.target(api).key != s.target.key {
			twin.target = s.variant.target(api)
			twin.memo = newMemo()
			twin.c.Params = slices.Clone(s.c.Params)
			for _, p := range s.Params {
				if p.API == api && twin.c.Params.Get(p.Name) == "" {
					twin.c.Params = append(twin.c.Params, backend.Define{Name: p.Name, Value: p.Values[0]})
				}
			}
		}
		twins = append(twins, twin)
	}
	return twins
}

// declaredLayout looks for a type in the sources of the steps, first in those that take the field.
func (s scope) declaredLayout(f *field, name string) (*layout, error) {
	var unknown error = &ctype.UnknownError{Name: name}
	for _, step := range s.stepsFor(f) {
		l, err := s.layoutIn(s.declaring(step), name)
		if !errors.Is(err, ctype.ErrUnknown) {
			return l, err
		}
		unknown = err
	}
	return nil, unknown
}

func (s scope) layoutIn(source backend.Source, name string) (*layout, error) {
	l, err := ctype.Resolve(s.target.api, source, name)
	if err != nil {
		return nil, err
	}
	return &layout{Layout: *l, assertions: []assertion{{source: source.Name, text: l.Assertions}}}, nil
}

// stepsFor returns one step for each source, beginning with those that take a field.
func (s scope) stepsFor(f *field) []*step {
	takers := slices.DeleteFunc(slices.Clone(s.target.steps), func(step *step) bool { return step.position(f) < 0 })
	return distinct(slices.Concat(takers, s.target.steps), func(step *step) string { return step.source.Name })
}

// position returns where a field is among the step's arguments, or -1.
func (s *step) position(f *field) int {
	return slices.IndexFunc(s.args, func(arg *argument) bool { return &arg.field == f })
}

// declaring returns a step's source in this case. A macro may
// mention a scalar whose type is just being looked for; it cannot decide that type, so any value serves.
func (s scope) declaring(original *step) backend.Source {
	step := *original
	step.defines = slices.Clone(step.defines)
	for i, d := range step.defines {
		if abort.Try(func() { s.expand(d.value) }) != nil {
			step.defines[i].value = &template{text: "1"}
		}
	}
	return *programs{}.source(&step, s.macros(&step, step.kernel.text))
}

// parameterLayout returns the layout of a type in an API whose source lacks its name: that of what the kernel takes in
// its place. Where that is not known, or is only a run of numbers, the bytes lie as in the first source that has it.
func (s scope) parameterLayout(f *field, first *layout) *layout {
	borrowed := layout{Layout: first.Layout}
	var taken *layout
	_ = abort.Try(func() { taken = s.takenLayout(f) })
	if taken == nil {
		return &borrowed
	}
	isRun := !lanes.IsStruct(taken.Type) && len(taken.Type.Lanes) != len(first.Type.Lanes)
	if isRun {
		return &borrowed
	}
	return taken
}

// takenLayout returns the layout of the parameter to which a field is first passed, or nil.
func (s scope) takenLayout(f *field) *layout {
	step := *s.stepsFor(f)[0]
	notPassed := func(arg *argument) bool {
		return arg.role == roleLocal && !s.target.language.LocalParameters ||
			arg.symbol != "" && s.target.language.Symbols
	}
	step.args = slices.DeleteFunc(slices.Clone(step.args), notPassed)
	position := step.position(f)
	if position < 0 {
		return nil
	}
	source := s.declaring(&step)
	name := ctype.ParameterType(s.target.api, source, s.expand(step.kernel), position, len(step.args))
	if name == "" {
		return nil
	}
	l, _ := s.layoutIn(source, name) // without one, the signature is all there is to go by
	return l
}
