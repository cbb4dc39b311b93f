package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// fitArguments holds a step's arguments against its kernel's signature. It drops
// the buffers that reach a CUDA kernel through a symbol and not as an argument.
func (r *run) fitArguments(step *workload.Step, params []backend.Param) error {
	passed := step.Args
	if r.Device.API == backend.CUDA {
		isLocal := func(arg workload.Arg) bool { return arg.LocalBytes > 0 }
		if passed = slices.DeleteFunc(slices.Clone(passed), isLocal); len(passed) > len(params) {
			isSymbol := func(arg workload.Arg) bool { return arg.Buffer != "" && r.job.Buffer(arg.Buffer).Symbol != "" }
			passed, step.Args = slices.DeleteFunc(passed, isSymbol), slices.DeleteFunc(slices.Clone(step.Args), isSymbol)
		}
	}
	kernel := fmt.Sprintf("%s: kernel %s in %s", r.Origin, step.Kernel, step.Source.Name)
	if len(passed) != len(params) {
		var takes, given []string
		for _, p := range params {
			takes = append(takes, spellParam(p))
		}
		for _, arg := range passed {
			given = append(given, cmp.Or(arg.Name, arg.Buffer))
		}
		return fmt.Errorf("%s takes %d arguments (%s), and is given %d (%s)", kernel, len(params), strings.Join(takes, ", "), len(passed), strings.Join(given, ", "))
	}
	for i, arg := range passed {
		if what, fits := r.fits(arg, params[i]); !fits {
			return fmt.Errorf("%s takes %s as argument %d, and %s is %s", kernel, spellParam(params[i]), i+1, cmp.Or(arg.Name, arg.Buffer), what)
		}
	}
	return nil
}

func spellParam(p backend.Param) string {
	text := p.Type
	switch _, known := workload.ParseType(p.Type, backend.OpenCL); {
	case p.Type == "" && p.Bytes == 0:
		text = "?"
	case p.Local:
		text = "__local " + text + "*"
	case p.Pointer:
		text += "*"
	case !known && p.Bytes > 0:
		text += fmt.Sprintf(" (%d bytes)", p.Bytes)
	}
	return strings.TrimSpace(text + " " + p.Name)
}

// fits describes an argument, and reports whether a parameter can take it.
// Signed and unsigned integers of one size may meet where no value changes, and a buffer may be read as vectors.
func (r *run) fits(arg workload.Arg, p backend.Param) (what string, ok bool) {
	declared, known := workload.ParseType(p.Type, r.Device.API)
	alike := func(t workload.Type) bool {
		a, b := t.Uniform(), declared.Uniform()
		return !known || a == "" || a.Real() == b.Real() && a.Bytes() == b.Bytes()
	}
	switch {
	case arg.LocalBytes > 0:
		return "local memory", p.Type == "" || p.Local && (arg.Type.Name == "" || alike(arg.Type))
	case arg.Buffer != "":
		t := r.job.Buffer(arg.Buffer).Type
		if p.Type == "" {
			return "a buffer", p.Bytes == 0 || p.Bytes == 8
		}
		return "a buffer of " + t.Name, p.Pointer && !p.Local && alike(t)
	}
	what = fmt.Sprintf("a scalar %s of %d bytes", arg.Type.Name, len(arg.Value))
	size := p.Bytes
	if known && r.Device.API == backend.OpenCL { // whose drivers accept more sizes than the right one
		size = declared.Stride
	}
	switch kind := arg.Type.Uniform(); {
	case p.Pointer || size != 0 && size != int64(len(arg.Value)) || !alike(arg.Type):
		return what, false
	case known && kind != "" && kind.Unsigned() != declared.Uniform().Unsigned() && arg.Value[kind.Bytes()-1] >= 0x80:
		return kind.Format(arg.Value) + ", which does not fit that type", false
	}
	return what, true
}
