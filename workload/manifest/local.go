package manifest

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// ownLocal is the local size in an API's top-level section, which takes the place of the case's. At most one is set.
type ownLocal struct {
	param string        // whose values are its sizes, so that they are swept and shown as any parameter's are
	axes  []*expression // where it follows from other names
}

// readOwnLocal reads sizes as the top-level local has them, or else one expression for each axis.
// As many plain numbers as the launch has dimensions are one size.
func (v *variant) readOwnLocal(t *target, n *node) {
	if n == nil || t.steps == nil {
		return
	}
	dims := 0
	for _, s := range t.steps {
		dims = max(dims, s.dims())
	}
	var items []string
	for _, item := range n.list() {
		items = append(items, strings.Join(item.scalars(), "x"))
	}
	sizes, err := workload.ParseSizes(strings.Join(items, ","))
	if err != nil {
		t.local.axes = parseExpressions(n)
		sizes = []backend.Dims{make(backend.Dims, len(t.local.axes))}
	} else if numbers := slices.Concat(sizes...); len(numbers) == dims && len(sizes) == dims {
		sizes = []backend.Dims{numbers}
	}
	p := workload.Param{Name: t.key + ".local", Swept: true, API: t.api}
	for _, size := range sizes {
		if len(size) > dims {
			n.fail("this local size has more dimensions than global")
		}
		p.Values = append(p.Values, size.String())
	}
	if t.local.axes == nil {
		t.local.param = p.Name
		v.Params = append(v.Params, p)
	}
}

// dropUnusedLocals keeps a variant from being swept over local sizes that no API would take.
func (v *variant) dropUnusedLocals() {
	isLocalName := func(name string) bool { return slices.Contains(localNames, strings.ToLower(name)) }
	for _, t := range v.targets {
		follows := slices.ContainsFunc(t.local.axes, func(e *expression) bool {
			return slices.ContainsFunc(e.Names, isLocalName)
		})
		hasOwn := t.local.param != "" || t.local.axes != nil
		if t.steps != nil && (!hasOwn || follows) {
			return
		}
	}
	v.Locals = []backend.Dims{nil}
}

// withOwnLocal returns the scope's case as its API sees it.
func (s scope) withOwnLocal() workload.Case {
	c, own := s.c, s.target.local
	if own.axes != nil {
		c.Local = s.dims(own.axes)
	}
	if sizes, err := workload.ParseSizes(c.Params.Get(own.param)); err == nil && len(sizes) == 1 {
		c.Local = sizes[0]
	}
	isLocal := func(d backend.Define) bool { return strings.HasSuffix(d.Name, ".local") }
	if slices.ContainsFunc(c.Params, isLocal) {
		c.Params = slices.DeleteFunc(slices.Clone(c.Params), isLocal) // it is no macro
	}
	return c
}
