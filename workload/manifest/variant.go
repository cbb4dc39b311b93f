package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// variant is the manifest with one variant's overrides in place.
type variant struct {
	workload.Variant
	root         *node
	files        *sources
	axes         []string
	defines      map[backend.API][]define // under "" those that both APIs have
	constraints  []*expression
	args         []*argument
	steps        map[backend.API][]*step
	bytes, flops *expression
}

type define struct {
	name  string
	value *template
}

var nameSyntax = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// identifier checks a name that expressions or a compiler will see.
func identifier(at *node, name string) string {
	if !nameSyntax.MatchString(name) {
		at.fail("%q is not a name: use letters, digits and _", name)
	}
	return name
}

func readVariant(name string, root *node, files *sources) *variant {
	v := &variant{root: root, files: files, defines: map[backend.API][]define{}, steps: map[backend.API][]*step{},
		constraints: parseExpressions(root.get("constraints")), bytes: parseExpression(root.get("bytes")), flops: parseExpression(root.get("flops"))}
	v.Name, v.Locals = name, readSizes(root.get("local"))
	v.readAxes()
	for _, n := range root.get("args").list() {
		arg := readArgument(n)
		if v.argument(arg.name) != nil {
			n.fail("there are two arguments named %s", arg.name)
		}
		v.args = append(v.args, arg)
	}
	v.readMacros(root, "")
	for _, api := range apis {
		v.readMacros(section(root, api, "params"), api)
		if v.steps[api] = v.readSteps(api); v.steps[api] != nil {
			v.APIs = append(v.APIs, api)
		}
	}
	if v.APIs == nil {
		root.fail("it names no kernel: add `cuda: {source: FILE.cu, kernel: NAME}`, or the same for opencl")
	}
	for _, local := range v.Locals {
		if len(local) > max(v.Dims, 1) {
			root.get("local").fail("local size %s has more dimensions than global", local)
		}
	}
	v.findProblemParams()
	return v
}

func (v *variant) argument(name string) *argument {
	if i := slices.IndexFunc(v.args, func(arg *argument) bool { return arg.name == name }); i >= 0 {
		return v.args[i]
	}
	return nil
}

// readSizes reads sizes as --size spells them. An item may also be a list of its axes.
func readSizes(n *node) []backend.Dims {
	var items []string
	for _, item := range n.list() {
		items = append(items, strings.Join(item.scalars(), "x"))
	}
	return parseSizes(n, items)
}

func parseSizes(at *node, items []string) []backend.Dims {
	if len(items) == 0 {
		return nil
	}
	sizes, err := workload.ParseSizes(strings.Join(items, ","))
	if err != nil {
		at.fail("%s: %v", at.key, err)
	}
	return sizes
}

// readAxes reads sizes, which gives each axis its values or only names the axes, and cases.
func (v *variant) readAxes() {
	sizes, cases := v.root.get("sizes"), v.root.get("cases")
	for _, item := range sizes.list() {
		if !item.isMap {
			v.axes = append(v.axes, identifier(item, item.scalar()))
		}
	}
	v.Sizes = []backend.Dims{nil}
	for _, item := range slices.DeleteFunc(slices.Clone(sizes.list()), func(n *node) bool { return !n.isMap }) {
		for _, axis := range item.entries() {
			v.axes = append(v.axes, identifier(axis, axis.key))
			if values := readSizes(axis); cases == nil {
				v.Sizes = cross(axis, v.Sizes, values)
			}
		}
	}
	if cases != nil {
		v.Sizes = readSizes(cases)
	}
	for _, size := range v.Sizes {
		if len(size) != len(v.axes) && cases != nil {
			cases.fail("case %s does not have one number for each axis under sizes (%s)", size, strings.Join(v.axes, ", "))
		} else if len(size) != len(v.axes) {
			sizes.fail("each axis under sizes needs single numbers as its values, unless there are cases")
		}
	}
	if len(v.Sizes) == 0 {
		v.root.fail("it has no size: give each axis under sizes its values, or list cases")
	}
}

func cross(at *node, sizes, values []backend.Dims) (crossed []backend.Dims) {
	if len(sizes)*len(values) > workload.MaxCases {
		at.fail("the axes cross to more than the limit of %d sizes", workload.MaxCases)
	}
	for _, size := range sizes {
		for _, value := range values {
			crossed = append(crossed, slices.Concat(size, value))
		}
	}
	return crossed
}

// readMacros reads the params and defines of the top level, or of one API.
func (v *variant) readMacros(n *node, api backend.API) {
	for _, entry := range n.get("params").entries() {
		p := workload.Param{Name: identifier(entry, entry.key), Swept: true, Open: true, API: api}
		for _, value := range entry.scalars() {
			values := []string{strings.Join(strings.Fields(value), " ")}
			if sizes, err := workload.ParseSizes(value); err == nil && !strings.ContainsAny(value, "xXeE") && value[0] != '0' {
				values = nil // a range, or a number such as 4K
				for _, size := range sizes {
					values = append(values, size.String())
				}
			}
			p.Values = append(p.Values, values...)
		}
		seen := map[string]bool{}
		p.Values = slices.DeleteFunc(p.Values, func(value string) bool { defer func() { seen[value] = true }(); return seen[value] })
		if len(p.Values) == 0 {
			continue // as when a variant clears it
		} else if slices.ContainsFunc(v.Params, func(other workload.Param) bool { return other.Name == p.Name && other.API == "" }) {
			entry.fail("%s is a parameter of both APIs already", p.Name)
		}
		v.Params = append(v.Params, p)
	}
	v.defines[api] = readDefines(n.get("defines"))
}

func readDefines(n *node) (defines []define) {
	for _, entry := range n.entries() {
		defines = append(defines, define{identifier(entry, entry.key), parseTemplate(entry)})
	}
	return defines
}

// findProblemParams marks the parameters that change what is computed: those
// listed under problem, and those that a type, a fill or an expect depends on.
func (v *variant) findProblemParams() {
	var known []string
	for _, p := range v.Params {
		known = append(known, p.Name)
	}
	names := v.root.get("problem").scalars()
	for _, name := range names {
		if !slices.Contains(known, name) {
			v.root.get("problem").fail("there is no parameter %q; %s", name, suggest.Hint(name, known))
		}
	}
	add := func(more []string) {
		for _, name := range more {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for _, arg := range v.args {
		if arg.buffer() && arg.role != workload.Scratch {
			add(arg.names())
		}
	}
	for i := 0; i < len(names); i++ { // and through the scalars and defines that they mention
		if arg := v.argument(names[i]); arg != nil && arg.count == nil {
			add(arg.names())
		}
		for _, d := range v.defines[""] {
			if d.name == names[i] {
				add(d.value.names())
			}
		}
	}
	for i, p := range v.Params {
		v.Params[i].Problem = slices.Contains(names, p.Name)
	}
}

// allows reports whether a case meets the constraints. One that mentions only the other API's parameters does not apply.
func (v *variant) allows(c workload.Case) bool {
	api := v.APIs[0]
	for _, p := range v.Params {
		if p.API != "" && c.Params.Get(p.Name) != "" {
			api = p.API
		}
	}
	s := v.scope(c, api)
	for _, constraint := range v.constraints {
		foreign := slices.ContainsFunc(v.Params, func(p workload.Param) bool {
			return p.API != "" && c.Params.Get(p.Name) == "" && constraint.Mentions(p.Name)
		})
		if !foreign && s.real(constraint) == 0 {
			return false
		}
	}
	return true
}
