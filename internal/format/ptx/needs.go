package ptx

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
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

var (
	gridWorkspace = regexp.MustCompile(`%envreg[12]\b`)
	externShared  = regexp.MustCompile(`\.extern\s+\.shared\s[^;]*?([\w$]+)\[\]`)
	variable      = regexp.MustCompile(`(?m)^[^(\n]*\.(?:global|const)\s[^;=\[]*?([\w$]+)\s*[\[=;]`)
	operand       = regexp.MustCompile(`[%\w$]+(?:\+-?\d+)?`)
)

// ReadNeeds reads a kernel's code.
func ReadNeeds(text, kernel string) Needs {
	text = comment.ReplaceAllString(text, "")
	var needs Needs
	t := tracer{from: map[string][]string{}}
	shared := externShared.FindAllStringSubmatch(text, -1)
	functions := []string{kernel}
	for i := 0; i < len(functions); i++ {
		code := body(text, functions[i])
		for _, m := range callee.FindAllStringSubmatch(code, -1) {
			if !slices.Contains(functions, m[1]) {
				functions = append(functions, m[1])
			}
		}
		needs.GridSync = needs.GridSync || gridWorkspace.MatchString(code)
		for _, m := range shared {
			mention := regexp.MustCompile(`[\s\[]` + regexp.QuoteMeta(m[1]) + `[\];+]`)
			needs.DynamicShared = needs.DynamicShared || mention.MatchString(code)
		}
		if strings.Contains(text, "tex.") || strings.Contains(text, "tld4.") || strings.Contains(text, ".b.") {
			t.read(functions[i], code)
		}
	}
	needs.Malloc = slices.Contains(functions, "malloc")
	t.conclude(&needs, text, kernel)
	return needs
}

// tracer follows the handles of images back to where they come from, whatever the order of the instructions.
type tracer struct {
	from map[string][]string // what each register or parameter may be copied or loaded from
	uses []handleUse
}

type handleUse struct {
	register string
	backend.ImageUse
}

// read notes the copies and the uses of handles in one function.
func (t *tracer) read(function, code string) {
	passed := map[string]string{} // for the next call
	for statement := range strings.SplitSeq(code, ";") {
		at := instruction.FindStringSubmatchIndex(statement + ";")
		if at == nil {
			continue
		}
		words := strings.Split(statement[at[2]:at[3]], ".")
		rest := statement[at[3]:]
		operands := operandsOf(function, rest)
		if len(operands) < 2 {
			continue
		}
		switch words[0] {
		case "mov", "ld", "ldu", "cvta", "selp":
			t.from[operands[0]] = append(t.from[operands[0]], operands[1:]...)
		case "st":
			passed[operands[0]] = operands[1]
		case "call":
			t.call(statement, passed)
		case "tex", "tld4", "suld", "sust", "sured":
			_, address, _ := strings.Cut(rest, "[")
			t.uses = append(t.uses, handleUse{register: operandsOf(function, address)[0], ImageUse: useOf(words)})
		}
	}
}

// operandsOf returns the names in some text. A register's is made unique by its function.
func operandsOf(function, text string) []string {
	names := operand.FindAllString(text, -1)
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "+0")
		if name[0] == '%' {
			names[i] = function + names[i]
		}
	}
	return names
}

// call copies a call's arguments to its function's parameters.
func (t *tracer) call(statement string, passed map[string]string) {
	at := callee.FindStringSubmatchIndex(statement)
	if at == nil {
		return
	}
	for i, argument := range operand.FindAllString(statement[at[1]:], -1) {
		param := fmt.Sprintf("%s_param_%d", statement[at[2]:at[3]], i)
		t.from[param] = append(t.from[param], passed[argument])
	}
}

var forms = map[string]backend.ImageForm{
	"1d": backend.Image1D, "2d": backend.Image2D, "3d": backend.Image3D,
	"a1d": backend.Image1DLayered, "a2d": backend.Image2DLayered, "cube": backend.ImageCubemap,
}

// useOf reads the parts of an instruction's name, such as tex.2d.v4.f32.f32.
// A texture's ends in the types of its result and of its coordinates.
func useOf(words []string) backend.ImageUse {
	use := backend.ImageUse{Writes: strings.HasPrefix(words[0], "su")}
	for _, word := range words {
		if form, found := forms[word]; found {
			use.Form = form
		}
	}
	if use.Writes {
		return use
	}
	result, coordinates := words[len(words)-2], words[len(words)-1]
	if use.Form == backend.Image1D && coordinates == "s32" {
		use.Form = backend.ImageBuffer
	}
	use.Sees = backend.Integers
	if strings.HasPrefix(result, "f") {
		use.Sees = backend.Reals
	}
	return use
}

// origins returns all that a register's value may come from.
func (t *tracer) origins(register string) []string {
	all := []string{register}
	for i := 0; i < len(all); i++ {
		for _, name := range t.from[all[i]] {
			if !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all
}

// conclude gives each use to the kernel's parameters and the variables that its handle may come from.
func (t *tracer) conclude(needs *Needs, text, kernel string) {
	if t.uses == nil {
		return
	}
	needs.ImageParams = map[int]backend.ImageUse{}
	needs.ImageVariables = map[string]backend.ImageUse{}
	variables := map[string]bool{}
	for _, m := range variable.FindAllStringSubmatch(text, -1) {
		variables[m[1]] = true
	}
	for _, use := range t.uses {
		traced := false
		for _, name := range t.origins(use.register) {
			number, isParam := strings.CutPrefix(name, kernel+"_param_")
			index, err := strconv.Atoi(number)
			switch {
			case isParam && err == nil:
				needs.ImageParams[index] = use.ImageUse
			case variables[name]:
				needs.ImageVariables[name] = use.ImageUse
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
