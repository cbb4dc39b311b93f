package manifest

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// allows reports whether a case meets the constraints.
func (v *variant) allows(c workload.Case) bool {
	s := v.scope(c, v.apiOf(c))
	for _, constraint := range v.constraints {
		if v.applies(constraint, c) && s.real(constraint) == 0 {
			return false
		}
	}
	return true
}

// broken names the constraints that a case does not meet. One that only makes sense where an earlier one
// holds, and fails here, is not among them.
func (v *variant) broken(c workload.Case) []string {
	s := v.scope(c, v.apiOf(c))
	var names []string
	for _, constraint := range v.constraints {
		_ = abort.Try(func() {
			if v.applies(constraint, c) && s.real(constraint) == 0 {
				names = append(names, fmt.Sprintf("`%s` (line %d)", constraint.Text, constraint.at.line))
			}
		})
	}
	return names
}

// applies reports whether a constraint is about a case. One that mentions another API's parameter is not.
func (v *variant) applies(constraint *expression, c workload.Case) bool {
	for _, p := range v.Params {
		foreign := p.API != "" && c.Params.Get(p.Name) == ""
		if foreign && constraint.Mentions(p.Name) {
			return false
		}
	}
	return true
}

// apiOf returns the API whose defines a case's constraints see. A case names none, so its parameters must tell.
func (v *variant) apiOf(c workload.Case) backend.API {
	api := v.APIs[0]
	for _, p := range v.Params {
		if p.API != "" && c.Params.Get(p.Name) != "" && !v.borrows(p.API) {
			api = p.API
		}
	}
	return api
}

// borrows reports whether an API shares the section of an earlier one, which can then stand for it.
func (v *variant) borrows(api backend.API) bool {
	key := v.target(api).key
	first := slices.IndexFunc(v.targets, func(t *target) bool { return t.key == key })
	return v.targets[first].api != api
}
