package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/twinbench/twinbench/internal/format/csource"
)

// guess is what a draft makes of twin kernels.
type guess struct {
	twins   []*twin
	params  []param // of all twins, each name once
	axes    []string
	global  []string
	bounded bool // a scalar tells the kernel the size
}

// param is a parameter, and the first twin that has it.
type param struct {
	csource.Param
	of *twin
}

func newGuess(twins []*twin) *guess {
	g := &guess{twins: twins}
	for _, t := range twins {
		for i, p := range t.Params {
			t.Params[i].Name = cmp.Or(p.Name, fmt.Sprint("arg", i+1))
		}
	}
	for _, t := range twins[1:] {
		g.renameByPosition(t)
	}
	for _, t := range twins {
		g.addParams(t)
	}
	g.addDeclaredLocalMemory()
	g.findAxes()
	return g
}

// renameByPosition gives a kernel's parameters the first twin's names, where they differ only in those.
func (g *guess) renameByPosition(t *twin) {
	free := unmatched(g.twins[0], t)
	for _, p := range unmatched(t, g.twins[0]) {
		sameKind := func(q *csource.Param) bool { return q.Pointer == p.Pointer }
		sameType := func(q *csource.Param) bool { return sameKind(q) && q.Const == p.Const && q.Type == p.Type }
		i := slices.IndexFunc(free, sameType)
		if i < 0 {
			i = slices.IndexFunc(free, sameKind)
		}
		if i >= 0 && !g.isSymbol(p.Name) {
			p.Name = free[i].Name
			free = slices.Delete(free, i, i+1)
		}
	}
}

// unmatched returns the parameters of t that other lacks, local memory aside.
func unmatched(t, other *twin) []*csource.Param {
	var params []*csource.Param
	for i, p := range t.Params {
		same := func(q csource.Param) bool { return q.Name == p.Name && q.Pointer == p.Pointer }
		if !p.Local && !slices.ContainsFunc(other.Params, same) {
			params = append(params, &t.Params[i])
		}
	}
	return params
}

func (g *guess) addParams(t *twin) {
	for _, p := range t.Params {
		i := slices.Index(g.names(), p.Name)
		if i < 0 {
			g.params = append(g.params, param{Param: p, of: t})
		} else if p.Const {
			g.params[i].Const = true
		}
	}
}

var externShared = regexp.MustCompile(`extern\s+__shared__\s+([\w ]+?)\s+(\w+)\s*\[`)

// addDeclaredLocalMemory adds the local memory that the first twin declares, unless another takes it as a parameter.
func (g *guess) addDeclaredLocalMemory() {
	if slices.ContainsFunc(g.params, func(p param) bool { return p.Local }) {
		return
	}
	first := g.twins[0]
	if m := externShared.FindStringSubmatch(csource.Code(first.text)); m != nil {
		declared := csource.Param{Name: m[2], Type: m[1], Pointer: true, Local: true}
		g.params = append(g.params, param{Param: declared, of: first})
	}
}

// names returns the names of all arguments.
func (g *guess) names() []string {
	var names []string
	for _, p := range g.params {
		names = append(names, p.Name)
	}
	return names
}

// order returns the arguments that a kernel takes: its parameters, and then those that its language has none for.
func (g *guess) order(t *twin) []string {
	var names []string
	for _, p := range t.Params {
		names = append(names, p.Name)
	}
	for _, p := range g.params {
		declared := p.Local && !t.language.LocalParameters
		symbol := t.language.Symbols && g.isSymbol(p.Name)
		if declared || symbol {
			names = append(names, p.Name)
		}
	}
	return names
}

func (g *guess) isSymbol(name string) bool {
	_, found := g.symbolLength(name)
	return found
}

// symbolLength returns the length of the __constant__ array of a given name, which is "" unless it is a plain number.
func (g *guess) symbolLength(name string) (length string, found bool) {
	declaration := regexp.MustCompile(`__constant__[^;=(]*\b` + regexp.QuoteMeta(name) + `\s*\[(\d*)`)
	for _, t := range g.twins {
		if !t.language.Symbols {
			continue
		}
		if m := declaration.FindStringSubmatch(t.text); m != nil {
			return m[1], true
		}
	}
	return "", false
}
