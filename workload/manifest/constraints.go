package manifest

import (
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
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
