package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// define is a macro that is not swept.
type define struct {
	name  string
	value *template
}

// identifier returns its name without any parameters.
func (d define) identifier() string { return backend.Define{Name: d.name}.Identifier() }

func readDefines(n *node) []define {
	var defines []define
	for _, entry := range n.entries() {
		defines = append(defines, define{name: macroName(entry, entry.key), value: parseTemplate(entry)})
	}
	return defines
}

var (
	functionLike = regexp.MustCompile(`^[A-Za-z_]\w*\((([A-Za-z_]\w*,)*([A-Za-z_]\w*(\.\.\.)?|\.\.\.))?\)$`)
	spacedMark   = regexp.MustCompile(`\s*([(),]|\.\.\.)\s*`)
)

// macroName checks the name of a macro, which has its parameters if it is like a function.
func macroName(at *node, name string) string {
	if !strings.Contains(name, "(") {
		return identifier(at, name)
	}
	compact := spacedMark.ReplaceAllString(name, "$1")
	if !functionLike.MatchString(compact) {
		at.fail(`%q is not a macro with parameters: write one in quotes, as in "IDX(i,j)"`, name)
	}
	return compact
}

// readParams reads the parameters of one API or, if api is empty, those that all have.
func (v *variant) readParams(n *node, api backend.API) {
	for _, entry := range n.entries() {
		p := workload.Param{
			Name:   identifier(entry, entry.key),
			Values: readParamValues(entry),
			Swept:  true,
			Open:   true,
			API:    api,
		}
		if len(p.Values) == 0 {
			continue // as when a variant clears it
		}
		sharedAlready := func(other workload.Param) bool { return other.Name == p.Name && other.API == "" }
		if slices.ContainsFunc(v.Params, sharedAlready) {
			entry.fail("%s is a parameter of every API already", p.Name)
		}
		v.Params = append(v.Params, p)
	}
}

func readParamValues(n *node) []string {
	var values []string
	for _, text := range n.scalars() {
		values = append(values, expandParamValue(text)...)
	}
	return distinct(values, func(value string) string { return value })
}

// expandParamValue spells out a range, or a number such as 4K. What C reads in its own way, such as 1e3 or 010, stays.
func expandParamValue(text string) []string {
	sizes, err := workload.ParseSizes(text)
	if err != nil || strings.ContainsAny(text, "xXeE") || text[0] == '0' {
		return []string{strings.Join(strings.Fields(text), " ")}
	}
	var values []string
	for _, size := range sizes {
		values = append(values, size.String())
	}
	return values
}

// markProblemParams marks the parameters that change what is computed: those
// listed under problem, and those that a type, a fill or an expect depends on.
func (v *variant) markProblemParams() {
	pending := v.listedProblemParams()
	for _, arg := range v.args {
		if arg.isBuffer() && arg.role != workload.Scratch {
			pending = append(pending, arg.names()...)
		}
	}
	reached := map[string]bool{}
	for i := 0; i < len(pending); i++ {
		if name := pending[i]; !reached[name] {
			reached[name] = true
			pending = append(pending, v.namesBehind(name)...)
		}
	}
	for i, p := range v.Params {
		v.Params[i].Problem = reached[p.Name]
	}
}

func (v *variant) listedProblemParams() []string {
	var known []string
	for _, p := range v.Params {
		known = append(known, p.Name)
	}
	list := v.root.get("problem")
	names := list.scalars()
	for _, name := range names {
		if !slices.Contains(known, name) {
			list.fail("there is no parameter %q; %s", name, suggest.Hint(name, known))
		}
	}
	return names
}

// namesBehind returns what the scalar or the define of the given name mentions.
func (v *variant) namesBehind(name string) []string {
	var names []string
	if arg := v.argument(name); arg != nil && arg.isScalar() {
		names = arg.names()
	}
	for _, d := range v.defines {
		if d.identifier() == name {
			names = append(names, d.value.names()...)
		}
	}
	return names
}
