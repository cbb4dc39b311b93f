package cuda

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/cdecl"
)

// explainNames says which of the wanted kernels and symbols the compiler could not find and what to write, or "".
func (p *parsed) explainNames() string {
	var problems []string
	for _, name := range p.source.Kernels {
		problems = append(problems, p.explainKernel(name))
	}
	for _, name := range p.source.Symbols {
		problems = append(problems, p.explainSymbol(name))
	}
	problems = slices.DeleteFunc(problems, func(problem string) bool { return problem == "" })
	if len(problems) == 0 {
		return ""
	}
	return p.source.Name + ": error: " + problems[0]
}

func (p *parsed) explainKernel(name string) string {
	found := p.Find(name)
	kernels := slices.DeleteFunc(slices.Clone(found), func(f *cdecl.Function) bool { return f.Side != cdecl.Kernel })
	switch {
	case len(found) == 0 && len(p.Kernels()) == 0:
		return fmt.Sprintf("it does not define %s, nor any kernel%s", name, p.hiddenBy())
	case len(found) == 0:
		others := strings.Join(p.spellings(p.Kernels()), ", ")
		return fmt.Sprintf("it does not define %s; its kernels are: %s", name, others)
	case len(kernels) == 0:
		return name + " is not a kernel: it lacks __global__"
	case len(found) > 1:
		var choices []string
		for _, spelling := range p.spellings(kernels) {
			choices = append(choices, fmt.Sprintf("kernel: %q", spelling))
		}
		return fmt.Sprintf("%s is overloaded; pick one with %s", name, strings.Join(choices, " or "))
	case len(kernels[0].Args) < len(kernels[0].Template) || !strings.Contains(name, "<") && kernels[0].Template != nil:
		return p.explainTemplate(kernels[0])
	}
	return ""
}

func (p *parsed) spellings(kernels []*cdecl.Function) []string {
	var all []string
	for _, f := range kernels {
		all = append(all, p.Spelling(f))
	}
	return all
}

func (p *parsed) explainTemplate(f *cdecl.Function) string {
	var params, example []string
	for _, param := range f.Template {
		params = append(params, param.String())
		switch {
		case param.Default != "":
		case param.IsType:
			example = append(example, "float")
		case param.Type.Name == "bool":
			example = append(example, "true")
		default:
			example = append(example, "1")
		}
	}
	if len(f.Instances) > 0 {
		example = f.Instances[0]
	}
	return fmt.Sprintf("%s is a template of <%s>; give its arguments, as in kernel: %q",
		f.Name, strings.Join(params, ", "), f.Name+"<"+strings.Join(example, ", ")+">")
}

func (p *parsed) explainSymbol(name string) string {
	onDevice := func(v *cdecl.Variable) bool { return v.Type.Space != cdecl.Unstated || v.IsImage() }
	if v := p.Variable(name); v != nil {
		if onDevice(v) {
			return ""
		}
		return fmt.Sprintf("%s is the host's variable; a symbol is __constant__ or __device__", name)
	}
	var symbols []string
	for _, v := range p.Variables {
		if onDevice(v) && cdecl.Unqualified(v.Name) == cdecl.Unqualified(name) {
			return fmt.Sprintf("it does not define %s; write symbol: %q", name, v.Name)
		}
		if onDevice(v) {
			symbols = append(symbols, v.Name)
		}
	}
	if symbols == nil {
		return fmt.Sprintf("it does not define %s, nor any symbol", name)
	}
	return fmt.Sprintf("it does not define %s; its symbols are: %s", name, strings.Join(symbols, ", "))
}
