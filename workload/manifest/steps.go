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
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// step is a launch through one API, with all that it inherits.
type step struct {
	source              *source
	kernel              *template
	global, grid, local []*expression
	args                []*argument
	defines             []define
	options             []string
	symbols             []string
	repeat              *expression
	swap                []string
}

// section returns what stands under an API's key. A file's name alone is its source.
func section(n *node, api backend.API, moreKeys ...string) *node {
	s := n.get(string(api))
	if s != nil && !s.isMap {
		file := *s
		file.key = "source"
		return &node{file: s.file, line: s.line, key: s.key, isMap: true, children: []*node{&file}}
	}
	if api == backend.CUDA {
		moreKeys = append(moreKeys, "grid")
	}
	return s.only(append(moreKeys, "source", "kernel", "args", "defines", "include", "options")...)
}

// readSteps returns an API's steps, or nil if the manifest leaves the API out.
func (v *variant) readSteps(api backend.API) (steps []*step) {
	top, items := section(v.root, api, "params"), v.root.get("steps").list()
	for _, item := range items {
		item.only("kernel", "global", "local", "args", "cuda", "opencl", "repeat", "swap")
	}
	if top == nil && !slices.ContainsFunc(items, func(item *node) bool { return section(item, api).get("source") != nil }) {
		return nil
	}
	if len(items) == 0 {
		items = []*node{{file: v.root.file, line: top.line}}
	}
	for _, item := range items {
		steps = append(steps, v.readStep(api, top, item))
	}
	for _, arg := range v.args {
		name, found := regexp.MustCompile(`\b`+arg.symbol[strings.LastIndex(arg.symbol, ":")+1:]+`\b`), arg.symbol == "" || api != backend.CUDA
		for _, s := range steps {
			if arg.symbol != "" && api == backend.CUDA && name.MatchString(s.source.all) {
				s.symbols, found = append(s.symbols, arg.symbol), true
			}
		}
		if !found {
			arg.at.get("symbol").fail("no CUDA source has the symbol %s", arg.symbol)
		}
	}
	return steps
}

func (v *variant) readStep(api backend.API, top, item *node) *step {
	own := section(item, api)
	first := func(key string) *node { return cmp.Or(own.get(key), item.get(key), top.get(key), v.root.get(key)) }
	s := &step{global: parseExpressions(first("global")), repeat: parseExpression(item.get("repeat")), swap: item.get("swap").scalars(),
		grid: parseExpressions(own.get("grid")), defines: slices.Concat(v.defines[""], v.defines[api], readDefines(own.get("defines")))}
	if s.grid == nil && item.get("global") == nil {
		s.grid = parseExpressions(top.get("grid"))
	}
	switch dims := max(len(s.global), len(s.grid)); {
	case dims < 1 || dims > 3:
		cmp.Or(first("global"), item).fail("global must give the work-items needed, in 1 to 3 dimensions")
	case item.get("local") == nil:
		v.Dims = max(v.Dims, dims)
	case len(item.get("local").list()) == 1 && dimsSyntax.MatchString(item.get("local").scalar()):
		for text := range strings.SplitSeq(item.get("local").scalar(), "x") {
			s.local = append(s.local, parseText(item.get("local"), text))
		}
	default:
		s.local = parseExpressions(item.get("local"))
	}
	var include []string
	for _, level := range []*node{v.root, top, own} {
		include = slices.Concat(include, level.get("include").scalars(), s.readOptions(level.get("options")))
	}
	if first("source") == nil {
		item.fail("%s needs a source", api)
	}
	s.source = v.files.source(first("source"), api, include)
	if kernel := first("kernel"); kernel != nil {
		s.kernel = parseTemplate(kernel)
	} else if kernels := kernelsIn(s.source.all); len(kernels) == 1 {
		s.kernel = &template{text: kernels[0].Name}
	} else {
		item.fail("%s needs a kernel, since %s has %d", api, s.source.Name, len(kernels))
	}
	s.args = v.args
	if list := cmp.Or(own.get("args"), item.get("args"), top.get("args")); list != nil {
		s.args = v.pickArguments(list)
	}
	v.checkSwap(item.get("swap"), s)
	return s
}

var dimsSyntax = regexp.MustCompile(`^\d+(x\d+){1,2}$`)

func kernelsIn(text string) []csource.Function {
	return slices.DeleteFunc(csource.Functions(text), func(f csource.Function) bool { return !f.Kernel })
}

// pickArguments reads a list of arguments' names. An item may instead be a scalar or local memory of the step's own.
func (v *variant) pickArguments(list *node) (args []*argument) {
	for _, item := range list.list() {
		if item.isMap {
			if shared := v.argument(item.get("name").scalar()); shared != nil {
				item = shared.at.overlaid(item)
			}
			if args = append(args, readArgument(item)); args[len(args)-1].buffer() {
				item.fail("a buffer is defined under the top-level args, and only named here")
			}
		} else {
			args = append(args, v.named(item, item.scalar()))
		}
	}
	return args
}

func (v *variant) named(at *node, name string) *argument {
	if v.argument(name) == nil {
		var known []string
		for _, arg := range v.args {
			known = append(known, arg.name)
		}
		at.fail("there is no argument %q; %s", name, suggest.Hint(name, known))
	}
	return v.argument(name)
}

func (v *variant) checkSwap(at *node, s *step) {
	if at != nil && (len(s.swap) != 2 || s.swap[0] == s.swap[1] || s.repeat == nil) {
		at.fail("swap takes two buffers, and needs repeat")
	}
	for _, name := range s.swap {
		if arg := v.named(at, name); !arg.buffer() || arg.role == workload.In {
			at.fail("%s is written once it is swapped, so it must be a buffer with the role inout, out or scratch", name)
		}
	}
}

// maxLaunches is the most that the steps of one case may make.
const maxLaunches = 100_000

// job describes the scope's case.
func (s scope) job() *workload.Job {
	job := &workload.Job{Buffers: s.buffers(), Bytes: s.real(s.bytes), Flops: s.real(s.flops)}
	programs := map[string]*backend.Source{} // so that steps with one text and one set of macros are compiled together
	for _, step := range s.steps[s.api] {
		passes := int64(1)
		if step.repeat != nil {
			if passes = s.whole(step.repeat, 0); passes > maxLaunches-int64(len(job.Steps)) {
				step.repeat.at.fail("%d passes are over the limit of %d launches in a case", passes, maxLaunches)
			}
		}
		for pass := range passes {
			inPass := s
			inPass.pass = pass
			job.Steps = append(job.Steps, inPass.launch(step, programs))
		}
	}
	return job
}

func (s scope) launch(step *step, programs map[string]*backend.Source) workload.Step {
	g := backend.Geometry{Global: s.dims(step.global), Local: s.c.Local}
	if dims := max(len(step.global), len(step.grid)); step.local != nil {
		g.Local = s.dims(step.local)
	} else if len(g.Local) > dims { // a step with fewer dimensions than another keeps the group's size
		g.Local = append(slices.Clone(g.Local[:dims-1]), g.Local[dims-1:].Product())
	}
	launch := workload.Step{Geometry: g}
	if grid := s.dims(step.grid); grid != nil {
		launch.Needed, launch.Geometry.Global = g.Global, make(backend.Dims, max(len(grid), len(g.Local)))
		for axis := range launch.Geometry.Global {
			launch.Geometry.Global[axis] = backend.Dims{grid.At(axis), g.Local.At(axis)}.Product()
		}
	}
	// Macros and local memory follow the step's own local size; all else, the case's.
	own := s
	own.c.Local = g.Local
	launch.Kernel = own.expand(step.kernel)
	source := step.source.Source
	source.Options, source.Symbols = step.options, step.symbols
	mentions := launch.Kernel
	for _, d := range step.defines {
		source.Defines = append(source.Defines, backend.Define{Name: d.name, Value: own.expand(d.value)})
		mentions += " " + d.value.text
	}
	source.Defines = lastOfEach(append(source.Defines, own.c.Macros(step.source.all, mentions)...))
	key := fmt.Sprint(source.Name, step.source.digest, source.Defines, source.Options)
	if programs[key] == nil {
		programs[key] = &source
	}
	launch.Source = programs[key]
	for _, arg := range step.args {
		switch i := slices.Index(step.swap, arg.name); {
		case arg.buffer() && i >= 0:
			launch.Args = append(launch.Args, workload.BufferArg(step.swap[(int64(i)+s.pass)%2]))
		case arg.buffer():
			launch.Args = append(launch.Args, workload.BufferArg(arg.name))
		case arg.role == roleLocal:
			t, _ := s.layout(&arg.field)
			launch.Args = append(launch.Args, workload.Arg{Name: arg.name, Type: t, LocalBytes: min(backend.Dims{own.whole(arg.count, 1), t.Stride}.Product(), 1<<50)})
		default:
			t, packed := s.scalar(arg)
			launch.Args = append(launch.Args, workload.Arg{Name: arg.name, Type: t, Value: t.Unpack(packed)})
		}
	}
	return launch
}

// lastOfEach keeps the last definition of each macro, so that an API's overrides the shared one, and a parameter a define.
func lastOfEach(defines []backend.Define) (kept []backend.Define) {
	for i, d := range defines {
		if !slices.ContainsFunc(defines[i+1:], func(later backend.Define) bool { return later.Name == d.Name }) {
			kept = append(kept, d)
		}
	}
	return kept
}
