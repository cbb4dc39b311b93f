package manifest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload"
)

// guess is what a draft makes of twin kernels.
type guess struct {
	twins   []*twin
	params  []guessedParam
	axes    []string
	global  []string
	bounded bool // a scalar tells the kernel the size
}

type guessedParam struct {
	csource.Param
	of *twin
}

var (
	lengthName = regexp.MustCompile(`(?i)^(n|n_?(elem|item|point|part).*|.*(size|count|len|length|total)|num.*)$`)
	axisNames  = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(w|.*width|n?_?cols|.*columns|nx|(dim|size)_?x|x_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(h|.*height|.*rows|ny|(dim|size)_?y|y_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(d|depth|nz|(dim|size)_?z|z_?(dim|size))$`),
	}
	pitchName    = regexp.MustCompile(`(?i)^(.*pitch|ld[a-z]?)$`)
	outputName   = regexp.MustCompile(`(?i)^(d_)?(out|dst|dest|res)|(out|output|result)$`)
	inputName    = regexp.MustCompile(`(?i)^(d_)?(in|input|src|source)(\d|_|$)|_in$`)
	externShared = regexp.MustCompile(`extern\s+__shared__\s+([\w ]+?)\s+(\w+)\s*\[`)
)

func newGuess(twins []*twin) *guess {
	g := &guess{twins: twins}
	for _, t := range twins {
		for i := range t.Params {
			t.Params[i].Name = cmp.Or(t.Params[i].Name, fmt.Sprint("arg", i+1))
		}
	}
	g.renameByPosition()
	for _, t := range twins {
		for _, p := range t.Params {
			if i := slices.IndexFunc(g.params, func(known guessedParam) bool { return known.Name == p.Name }); i >= 0 {
				g.params[i].Const = g.params[i].Const || p.Const
			} else {
				g.params = append(g.params, guessedParam{p, t})
			}
		}
	}
	if m := externShared.FindStringSubmatch(csource.Code(twins[0].text)); m != nil && !slices.ContainsFunc(g.params, func(p guessedParam) bool { return p.Local }) {
		g.params = append(g.params, guessedParam{csource.Param{Name: m[2], Type: m[1], Pointer: true, Local: true}, twins[0]})
	}
	g.findAxes()
	return g
}

// renameByPosition gives the OpenCL kernel's parameters the CUDA kernel's names, where they differ only in those.
func (g *guess) renameByPosition() {
	a, b := g.twins[0], g.twins[len(g.twins)-1]
	unmatched := func(t, other *twin) (params []*csource.Param) {
		for i, p := range t.Params {
			if !p.Local && !slices.ContainsFunc(other.Params, func(q csource.Param) bool { return q.Name == p.Name && q.Pointer == p.Pointer }) {
				params = append(params, &t.Params[i])
			}
		}
		return params
	}
	left := unmatched(a, b)
	for _, p := range unmatched(b, a) {
		i := slices.IndexFunc(left, func(q *csource.Param) bool { return q.Pointer == p.Pointer && q.Const == p.Const && q.Type == p.Type })
		if i < 0 {
			i = slices.IndexFunc(left, func(q *csource.Param) bool { return q.Pointer == p.Pointer })
		}
		if i >= 0 && g.symbol(p.Name) == "" {
			p.Name = left[i].Name
			left = slices.Delete(left, i, i+1)
		}
	}
}

// order returns the names that a kernel takes or, for nil, all of them.
func (g *guess) order(t *twin) (names []string) {
	for _, p := range g.params {
		if t == nil || t.api == backend.CUDA && (p.Local || g.symbol(p.Name) != "") {
			names = append(names, p.Name)
		}
	}
	if t != nil {
		for i, p := range t.Params {
			names = slices.Insert(names, i, p.Name)
		}
	}
	return names
}

// symbol returns the CUDA __constant__ variable of a given name, or "".
func (g *guess) symbol(name string) string {
	if t := g.twins[0]; t.api == backend.CUDA && regexp.MustCompile(`__constant__[^;=(]*\b`+regexp.QuoteMeta(name)+`\s*\[`).MatchString(t.text) {
		return name
	}
	return ""
}

func (g *guess) findAxes() {
	dims, body := 1, g.twins[0].Body
	for axis := 1; axis < 3; axis++ {
		if regexp.MustCompile(fmt.Sprintf(`(blockIdx|threadIdx)\.%c|get_(global|group)_id\s*\(\s*%d`, "xyz"[axis], axis)).MatchString(body) {
			dims = axis + 1
		}
	}
	var wholes []string
	for _, p := range g.params {
		if t, ok := workload.ParseType(p.of.typeName(p.Type), backend.CUDA); ok && !p.Pointer && len(t.Lanes) == 1 && !t.Uniform().Real() {
			wholes = append(wholes, p.Name)
		}
	}
	take := func(pattern *regexp.Regexp) {
		if i := slices.IndexFunc(wholes, pattern.MatchString); i >= 0 {
			g.axes, wholes = append(g.axes, wholes[i]), slices.Delete(wholes, i, i+1)
		}
	}
	if dims == 1 {
		take(lengthName)
	}
	if g.axes == nil {
		for _, pattern := range axisNames {
			take(pattern)
		}
	}
	for len(g.axes) < dims && len(wholes) > 0 {
		take(nameSyntax)
	}
	if g.bounded = g.axes != nil; !g.bounded {
		g.axes = []string{"n"}
	}
	for axis := range dims {
		g.global = append(g.global, g.axes[min(axis, len(g.axes)-1)])
	}
	if dims == 1 {
		g.global[0] = strings.Join(g.axes, "*")
	}
}

func (g *guess) count() string { return strings.Join(g.global, "*") }

func (g *guess) sizes() string {
	dims := min(max(len(g.axes), len(g.global)), 3)
	if !g.bounded {
		return []string{"[1024, 1M]", "[64, 1024]", "[32, 128]"}[dims-1]
	}
	return []string{"[1000, 1M]", "[100, 1024]", "[37, 128]"}[dims-1]
}

// typeName follows template parameters, typedefs and macros to the name of a type.
func (t *twin) typeName(name string) string {
	for _, p := range t.Template {
		if p.Name == name {
			return templateArgument(p)
		}
	}
	for range 8 {
		name = cmp.Or(csource.Alias(t.text, name), name)
	}
	return name
}

// spellType returns a type as a manifest has it, and whether it is known.
func (t *twin) spellType(name string, depth int) (string, bool) {
	name = t.typeName(name)
	if known, ok := workload.ParseType(name, t.api); ok {
		return known.Name, true
	}
	var fields []string
	known := depth < 4
	for _, f := range csource.Fields(t.text, name) {
		if known {
			var spelt string
			spelt, known = t.spellType(f.Type, depth+1)
			fields = append(fields, fmt.Sprintf("{name: %s, type: %s}", f.Name, spelt))
		}
	}
	if fields == nil || !known {
		return cmp.Or(map[string]string{"half": "ushort", "__half": "ushort"}[name], "float"), false
	}
	return "[" + strings.Join(fields, ", ") + "]", true
}

// describe returns the rest of a parameter's line.
func (g *guess) describe(p guessedParam) string {
	typ, known := p.of.spellType(p.Type, 0)
	var text, note string
	switch {
	case p.Local:
		text = "count: " + strings.Join(localNames[:len(g.global)], "*") + ", role: local"
	case p.Pointer && g.symbol(p.Name) != "":
		length := regexp.MustCompile(`__constant__[^;=(]*\b` + regexp.QuoteMeta(p.Name) + `\s*\[(\d*)`).FindStringSubmatch(g.twins[0].text)[1]
		text, note = fmt.Sprintf("count: %s, role: in, symbol: %s", cmp.Or(length, "1"), p.Name), "check the count"
	case p.Pointer:
		text = fmt.Sprintf("count: %s, role: %s", g.count(), p.role())
	case slices.Contains(g.axes, p.Name):
		text = "value: " + p.Name
	case strings.HasPrefix(typ, "float") || strings.HasPrefix(typ, "double"):
		text, note = "value: 1.5", "any value"
	case pitchName.MatchString(p.Name) || lengthName.MatchString(p.Name) && len(g.global) == 1:
		text = "value: " + g.axes[0]
	default:
		text, note = "value: 1", "any value"
	}
	if !known {
		note = "the type is really " + p.Type
	}
	return strings.TrimSuffix(fmt.Sprintf("type: %s, %s}  # %s", typ, text, note), "  # ")
}

// role guesses from const, then from how the kernel's body uses the buffer, then from its name.
func (p guessedParam) role() workload.Role {
	name := `(?:^|[^.\w])` + regexp.QuoteMeta(p.Name)
	count := func(pattern string) int { return len(regexp.MustCompile(pattern).FindAllString(p.of.Body, -1)) }
	element := name + `\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\]`
	uses, indexed, stores := count(name+`\b`), count(element), count(element+`(\.\w+)*\s*=[^=]`)
	changed := count(element+`(\.\w+)*\s*(\+\+|--|<<=|>>=|[-+*/%&|^]=)`) + count(`(&\s*\w+\s*=|&|\+\+|--)\s*`+regexp.QuoteMeta(p.Name)+`\s*\[`)
	switch {
	case p.Const, uses == indexed && stores+changed == 0:
		return workload.In
	case uses == stores && count(element+`\.`) == 0, uses > indexed && indexed == stores && outputName.MatchString(p.Name):
		return workload.Out
	case stores+changed == 0 && inputName.MatchString(p.Name):
		return workload.In
	}
	return workload.InOut
}
