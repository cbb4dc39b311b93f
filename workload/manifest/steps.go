package manifest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload"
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

func (s *step) dims() int { return max(len(s.global), len(s.grid)) }

// levels are the maps from which a step takes its keys. Either section may be nil.
type levels struct {
	own  *node // the API's section in the step
	item *node // the step
	top  *node // the API's section at the top level
	root *node
}

// nearest returns a key's value at the innermost level that has it.
func (l levels) nearest(key string) *node {
	return cmp.Or(l.own.get(key), l.item.get(key), l.top.get(key), l.root.get(key))
}

// readSteps returns an API's steps, or nil if the manifest leaves the API out.
func (v *variant) readSteps(t *target, top *node) []*step {
	keys := slices.Concat([]string{"kernel", "global", "local", "args"}, sectionKeys(), []string{"repeat", "swap"})
	items := v.root.get("steps").list()
	for _, item := range items {
		item.only(keys...)
	}
	hasSource := func(item *node) bool { return section(item, t.api).get("source") != nil }
	if top == nil && !slices.ContainsFunc(items, hasSource) {
		return nil
	}
	if len(items) == 0 {
		items = []*node{{file: v.root.file, line: top.line}} // one step, which inherits everything
	}
	var steps []*step
	for _, item := range items {
		steps = append(steps, v.readStep(t, levels{own: section(item, t.api), item: item, top: top, root: v.root}))
	}
	for _, arg := range v.args {
		if arg.symbol != "" && t.language.Symbols {
			bindSymbol(arg, t.api, steps)
		}
	}
	return steps
}

// bindSymbol gives an argument's symbol to each step whose source mentions it.
func bindSymbol(arg *argument, api backend.API, steps []*step) {
	mention := regexp.MustCompile(`\b` + csource.Unqualified(arg.symbol) + `\b`)
	found := false
	for _, s := range steps {
		if mention.MatchString(s.source.all) {
			s.symbols = append(s.symbols, arg.symbol)
			found = true
		}
	}
	if !found {
		arg.at.get("symbol").fail("no %s source has the symbol %s", api.Title(), arg.symbol)
	}
}

func (v *variant) readStep(t *target, l levels) *step {
	s := &step{
		repeat:  parseExpression(l.item.get("repeat")),
		swap:    l.item.get("swap").scalars(),
		defines: slices.Concat(v.defines, t.defines, readDefines(l.own.get("defines"))),
	}
	s.readGeometry(l)
	if l.item.get("local") == nil { // it takes the case's local size
		v.Dims = max(v.Dims, s.dims())
	}
	s.readSource(l, t, v.files)
	s.readKernel(l, t.api)
	s.args = v.args
	if list := cmp.Or(l.own.get("args"), l.item.get("args"), l.top.get("args")); list != nil {
		s.args = v.pickArguments(list)
	}
	v.checkSwap(l.item.get("swap"), s)
	return s
}

func (s *step) readGeometry(l levels) {
	s.global = parseExpressions(l.nearest("global"))
	s.grid = parseExpressions(l.own.get("grid"))
	if s.grid == nil && l.item.get("global") == nil {
		s.grid = parseExpressions(l.top.get("grid"))
	}
	if s.dims() < 1 || s.dims() > 3 {
		cmp.Or(l.nearest("global"), l.item).fail("global must give the work-items needed, in 1 to 3 dimensions")
	}
	s.local = readStepLocal(l.item.get("local"))
}

var dimsSyntax = regexp.MustCompile(`^\d+(x\d+){1,2}$`)

// readStepLocal reads one expression for each axis, or a size such as 16x16.
func readStepLocal(n *node) []*expression {
	if len(n.list()) != 1 || !dimsSyntax.MatchString(n.scalar()) {
		return parseExpressions(n)
	}
	var local []*expression
	for text := range strings.SplitSeq(n.scalar(), "x") {
		local = append(local, parseText(n, text))
	}
	return local
}

func (s *step) readSource(l levels, t *target, files *sources) {
	var include []string
	for _, level := range []*node{l.root, l.top, l.own} {
		include = append(include, level.get("include").scalars()...)
		include = append(include, s.readOptions(level.get("options"))...)
	}
	file := l.nearest("source")
	if file == nil {
		l.item.fail("%s needs a source", t.api)
	}
	s.source = files.source(file, t.language, include)
}

// readKernel takes the kernel that is named, or else the source's only one.
func (s *step) readKernel(l levels, api backend.API) {
	if named := l.nearest("kernel"); named != nil {
		s.kernel = parseTemplate(named)
		return
	}
	kernels := csource.Kernels(s.source.all)
	if len(kernels) != 1 {
		l.item.fail("%s needs a kernel, since %s has %d", api, s.source.Name, len(kernels))
	}
	s.kernel = &template{text: kernels[0].Name}
}

// pickArguments reads a list of arguments' names. An item may instead be a scalar or local memory of the step's own.
func (v *variant) pickArguments(list *node) []*argument {
	var args []*argument
	for _, item := range list.list() {
		if item.isMap {
			args = append(args, v.readOwnArgument(item))
		} else {
			args = append(args, v.needArgument(item, item.scalar()))
		}
	}
	return args
}

// readOwnArgument reads a step's own argument, which inherits from the shared one of its name.
func (v *variant) readOwnArgument(item *node) *argument {
	if shared := v.argument(item.get("name").scalar()); shared != nil {
		item = shared.at.overlaid(item)
	}
	arg := readArgument(item)
	if arg.isBuffer() {
		item.fail("a buffer is defined under the top-level args, and only named here")
	}
	return arg
}

func (v *variant) checkSwap(at *node, s *step) {
	if at == nil {
		return
	}
	isPair := len(s.swap) == 2 && s.swap[0] != s.swap[1]
	if !isPair || s.repeat == nil {
		at.fail("swap takes two buffers, and needs repeat")
	}
	for _, name := range s.swap {
		if arg := v.needArgument(at, name); !arg.isBuffer() || arg.role == workload.In {
			at.fail("%s is written once it is swapped, so it must be a buffer with the role inout, out or scratch",
				name)
		}
	}
}
