package ptx

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// Needs is what a kernel, with the functions that it calls, needs of its launch.
type Needs struct {
	GridSync      bool // it reads the workspace that only a cooperative launch has
	Malloc        bool
	DynamicShared bool

	ImageParams    map[int]backend.ImageUse    // the parameters that reach a texture or surface instruction
	ImageVariables map[string]backend.ImageUse // and the variables
	Untraced       backend.ImageUse            // the use of a handle that comes from neither
}

// ReadNeeds reads a kernel's code.
func ReadNeeds(text, name string) Needs {
	var needs Needs
	kernel := find(text, name)
	if kernel == nil {
		return needs
	}
	t := tracer{from: map[holder][]holder{}}
	for _, f := range kernel.Reached() {
		needs.Malloc = needs.Malloc || f.Name == "malloc"
		for i := range f.Body {
			needs.note(f.Body[i].Operands)
			t.read(f, &f.Body[i])
		}
	}
	t.conclude(&needs, kernel)
	return needs
}

func (n *Needs) note(operands []Operand) {
	for _, o := range operands {
		n.GridSync = n.GridSync || o.Name == "%envreg1" || o.Name == "%envreg2"
		n.DynamicShared = n.DynamicShared || o.Kind == Symbol && o.Variable.Space == Shared && o.Variable.Size == 0
		n.note(o.Elements)
	}
}

// tracer follows the handles of images back to where they come from, whatever the order of the instructions.
type tracer struct {
	from map[holder][]holder // what each may be copied or loaded from
	uses []handleUse
}

// holder is a function's register, or a place in a variable or a parameter.
type holder struct {
	function *Function
	register int
	variable *Variable
	offset   int64
}

// holderOf returns the holder that an operand names, or else the zero one.
func holderOf(f *Function, o Operand) holder {
	switch o.Kind {
	case Named:
		return holder{function: f, register: o.Register}
	case Symbol:
		return holder{variable: o.Variable, offset: o.Offset}
	case Address:
		base := holderOf(f, o.Elements[0])
		base.offset = o.Offset
		return base
	}
	return holder{}
}

type handleUse struct {
	handle holder
	backend.ImageUse
}

func (t *tracer) copy(to, from holder) {
	if to != (holder{}) {
		t.from[to] = append(t.from[to], from)
	}
}

// read notes an instruction's copy or use of a handle.
func (t *tracer) read(f *Function, in *Instruction) {
	if len(in.Operands) < 2 {
		return
	}
	switch in.Opcode {
	case "mov", "ld", "ldu", "cvta", "selp", "st":
		if in.Opcode == "st" && in.Space() != Param {
			return
		}
		for _, source := range in.Operands[1:] {
			t.copy(holderOf(f, in.Operands[0]), holderOf(f, source))
		}
	case "call":
		t.call(f, in.Operands)
	case "tex", "tld4", "suld", "sust", "sured":
		at := slices.IndexFunc(in.Operands, func(o Operand) bool { return o.Kind == Address })
		if at >= 0 && len(in.Modifiers) >= 2 {
			t.uses = append(t.uses, handleUse{handle: holderOf(f, in.Operands[at]), ImageUse: useOf(in)})
		}
	}
}

// call copies a call's arguments to its function's parameters.
func (t *tracer) call(caller *Function, operands []Operand) {
	at := slices.IndexFunc(operands, func(o Operand) bool { return o.Kind == Callee })
	if at < 0 || at == len(operands)-1 {
		return
	}
	params, arguments := operands[at].Function.Params, operands[at+1].Elements
	for i := range min(len(params), len(arguments)) {
		t.copy(holder{variable: params[i]}, holderOf(caller, arguments[i]))
	}
}

var forms = map[string]backend.ImageForm{
	"1d": backend.Image1D, "2d": backend.Image2D, "3d": backend.Image3D,
	"a1d": backend.Image1DLayered, "a2d": backend.Image2DLayered, "cube": backend.ImageCubemap,
}

// useOf reads an instruction such as tex.2d.v4.f32.f32.
// A texture's ends in the types of its result and of its coordinates.
func useOf(in *Instruction) backend.ImageUse {
	use := backend.ImageUse{Writes: strings.HasPrefix(in.Opcode, "su")}
	for _, modifier := range in.Modifiers {
		if form, found := forms[modifier]; found {
			use.Form = form
		}
	}
	if use.Writes {
		return use
	}
	last := len(in.Modifiers) - 1
	result, coordinates := Type(in.Modifiers[last-1]), Type(in.Modifiers[last])
	if use.Form == backend.Image1D && coordinates == S32 {
		use.Form = backend.ImageBuffer
	}
	use.Sees = backend.Integers
	if result.Float() {
		use.Sees = backend.Reals
	}
	return use
}

// origins returns all that a holder's value may come from.
func (t *tracer) origins(start holder) []holder {
	all := []holder{start}
	for i := 0; i < len(all); i++ {
		for _, origin := range t.from[all[i]] {
			if !slices.Contains(all, origin) {
				all = append(all, origin)
			}
		}
	}
	return all
}

// conclude gives each use to the kernel's parameters and the variables that its handle may come from.
func (t *tracer) conclude(needs *Needs, kernel *Function) {
	if t.uses == nil {
		return
	}
	needs.ImageParams = map[int]backend.ImageUse{}
	needs.ImageVariables = map[string]backend.ImageUse{}
	for _, use := range t.uses {
		traced := false
		for _, origin := range t.origins(use.handle) {
			v := origin.variable
			switch index := slices.Index(kernel.Params, v); {
			case v == nil || origin.offset != 0:
				continue
			case index >= 0:
				needs.ImageParams[index] = use.ImageUse
			case v.Space == Global || v.Space == Const:
				needs.ImageVariables[v.Name] = use.ImageUse
			default:
				continue
			}
			traced = true
		}
		if !traced {
			needs.Untraced = use.ImageUse
		}
	}
}
