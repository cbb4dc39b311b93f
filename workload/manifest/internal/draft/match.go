package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload"
)

// unknown stands for a value that the user must give. No compiler takes it.
const unknown = "???"

// serialFunction is a function of a reference, in C, C++ or Python.
type serialFunction struct {
	Name   string
	Void   bool // it returns nothing
	Params []serialParam
}

type serialParam struct {
	Name    string
	Type    string // without qualifiers, and without the pointer; "" in Python
	Pointer bool
	Const   bool // what it points to cannot be written
	Default string
}

// match is a serial function, with the kernel's arguments given to its parameters.
type match struct {
	serialFunction
	kernel *signature
	values []string // for each parameter; "" if there is none
	used   []string // the kernel's arguments among them
	named  int      // how many of those are there by their names

	loops      []nest // the outermost first
	perElement bool   // it takes elements, and not buffers
}

type nest struct{ index, count string }

var indexNames = []*regexp.Regexp{
	regexp.MustCompile(`(?i)^(i|id|idx|index|tid|gid|k|x|ix|col|column)$`),
	regexp.MustCompile(`(?i)^(j|y|iy|row)$`),
	regexp.MustCompile(`(?i)^(z|iz)$`),
}

func (s *signature) match(f serialFunction) *match {
	m := &match{serialFunction: f, kernel: s, values: make([]string, len(f.Params))}
	takesPointer := slices.ContainsFunc(f.Params, func(p serialParam) bool { return p.Pointer })
	m.perElement = !f.Void && !takesPointer && len(f.Params) > 0

	m.give(func(p serialParam, arg param) bool { return p.Name == arg.Name })
	m.give(func(p serialParam, arg param) bool { return stem(p.Name) == stem(arg.Name) })
	m.named = len(m.used)
	m.giveIndices()
	m.give(func(p serialParam, arg param) bool {
		return p.Type == arg.Type && (!p.Pointer || p.Const == (arg.role == workload.In))
	})
	m.give(func(p serialParam, arg param) bool {
		return p.Pointer || p.Type == "" || isReal(p.Type) == isReal(arg.Type)
	})
	return m
}

func isReal(typ string) bool {
	t, ok := workload.ParseType(typ, "")
	return !ok || t.Uniform().Real() // a typedef is more often real than whole
}

// give gives each open parameter the first free argument of its kind that suits it.
func (m *match) give(suits func(serialParam, param) bool) {
	for i, p := range m.Params {
		at := slices.IndexFunc(m.kernel.params, func(arg param) bool {
			asElement := m.perElement && arg.Pointer && arg.role != workload.Out
			untyped := p.Type == "" // as in Python
			sameKind := p.Pointer == arg.Pointer || asElement || untyped
			return !arg.Local && sameKind && !slices.Contains(m.used, arg.Name) && suits(p, arg)
		})
		if m.values[i] != "" || at < 0 {
			continue
		}
		arg := m.kernel.params[at]
		m.used = append(m.used, arg.Name)
		m.values[i] = arg.Name
		if m.perElement && arg.Pointer {
			m.values[i] += "[" + m.index("i") + "]"
		}
	}
}

// index returns a name for a loop's index that hides no argument.
func (m *match) index(name string) string {
	for slices.Contains(m.kernel.names(), name) || slices.Contains(m.kernel.axes, name) {
		name += "_"
	}
	return name
}

// giveIndices loops over the parameters that seem to say which element to compute.
func (m *match) giveIndices() {
	var found []int
	for _, pattern := range indexNames[:len(m.kernel.global)] {
		for i, p := range m.Params {
			whole := !p.Pointer && p.Type != "" && !isReal(p.Type)
			if whole && m.values[i] == "" && pattern.MatchString(p.Name) {
				found = append(found, i)
				break
			}
		}
	}
	counts := m.kernel.global
	if len(found) < len(counts) {
		found = found[:min(len(found), 1)]
		counts = []string{m.kernel.count()}
	}
	isMatrix := len(found) == 2 && m.Params[found[0]].Name == "i" && m.Params[found[1]].Name == "j"
	if isMatrix { // whose i is the row
		slices.Reverse(found)
	}
	for axis, i := range found {
		m.values[i] = m.index(m.Params[i].Name)
		m.loops = slices.Insert(m.loops, 0, nest{index: m.values[i], count: counts[axis]})
	}
}

// missing returns the parameters that have no value, and need one.
func (m *match) missing() []string {
	var names []string
	for i, p := range m.Params {
		if m.values[i] == "" && p.Default == "" {
			names = append(names, cmp.Or(p.Name, p.Type))
		}
	}
	return names
}

// result returns the output that takes what the function returns, or "".
func (m *match) result() string {
	if m.Void {
		return ""
	}
	for _, name := range m.kernel.outputs() {
		if !slices.Contains(m.used, name) {
			return name
		}
	}
	if outputs := m.kernel.outputs(); m.perElement && outputs != nil {
		return outputs[0]
	}
	return ""
}

func (m *match) unusedOutputs() []string {
	return slices.DeleteFunc(m.kernel.outputs(), func(name string) bool {
		return slices.Contains(m.used, name) || name == m.result()
	})
}

// outputs returns the buffers that the kernel seems to write.
func (s *signature) outputs() []string {
	var names []string
	for _, p := range s.params {
		if p.Pointer && !p.Local && p.role != workload.In {
			names = append(names, p.Name)
		}
	}
	return names
}

// inOrder reports whether the function takes just the manifest's arguments, in their order.
func (m *match) inOrder() bool {
	var names []string
	for _, p := range m.kernel.params {
		if !p.Local {
			names = append(names, p.Name)
		}
	}
	return slices.Equal(m.values, names)
}

// call returns the statement that calls the function for all elements.
func (m *match) call() string {
	var values []string
	for i, p := range m.Params {
		values = append(values, cmp.Or(m.values[i], p.Default, unknown))
	}
	statement := fmt.Sprintf("%s(%s);", m.Name, strings.Join(values, ", "))
	loops := m.loops
	if m.perElement && loops == nil {
		loops = []nest{{index: m.index("i"), count: m.kernel.count()}}
	}
	if result := m.result(); result != "" {
		statement = fmt.Sprintf("%s[%s] = %s", result, flatIndex(loops), statement)
	}
	for _, l := range slices.Backward(loops) {
		statement = fmt.Sprintf("for (long %s = 0; %[1]s < %s; %[1]s++) %[3]s", l.index, l.count, statement)
	}
	return statement
}

func flatIndex(loops []nest) string {
	if loops == nil {
		return "0"
	}
	index := loops[0].index
	for i, l := range loops[1:] {
		if i > 0 {
			index = "(" + index + ")"
		}
		index = fmt.Sprintf("%s*%s + %s", index, l.count, l.index)
	}
	return index
}

// likeness says how near the function's name is to the kernel's, from 0 to 2.
func (m *match) likeness() int {
	own, kernel := stem(m.Name), stem(m.kernel.name)
	switch {
	case own == kernel:
		return 2
	case min(len(own), len(kernel)) > 2 && (strings.Contains(own, kernel) || strings.Contains(kernel, own)):
		return 1
	}
	return 0
}

func (m *match) score() int {
	return 6*m.likeness() + m.named + len(m.used) - 2*len(m.missing()) - 4*len(m.unusedOutputs())
}

func bestOf(matches []*match) *match {
	return slices.MaxFunc(matches, func(a, b *match) int { return a.score() - b.score() })
}
