package t1

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

var (
	axisNames  = []string{"X", "Y", "Z"}
	blockNames = []string{"block_size_x", "block_size_y", "block_size_z"} // Kernel Tuner's
)

// geometry is a launch's shape. On each axis, the groups are the extent over the product of the divisors, rounded up.
type geometry struct {
	dims     int
	local    [3]*expression // nil is 1, here and below
	extent   [3]*expression
	divisors [3][]*expression
	inItems  bool // the extent counts work-items, and has no divisors
}

// readProblemSize gives expressions that name: a number, or a list of them.
func (f *file) readProblemSize() {
	n := f.spec.get("ProblemSize")
	if len(n.list()) > len(axisNames) {
		n.fail("it has more than %d axes", len(axisNames))
	}
	var sides python.List
	for axis, item := range n.list() {
		side := f.readAmount(item)
		f.geometry.extent[axis] = side.expression
		if !f.varies(side.expression) {
			sides = append(sides, side.fixed)
		}
	}
	switch {
	case n == nil || len(sides) < len(n.list()):
	case n.isList():
		f.constants["ProblemSize"] = sides
	default:
		f.constants["ProblemSize"] = sides[0]
	}
}

func (f *file) readGeometry() {
	g := &f.geometry
	if !f.kernelTuner {
		f.constants["defaultSize"] = int64(1) // KTT's size before its modifiers
		f.spec.need("LocalSize")
	}
	for axis, name := range axisNames {
		g.local[axis] = f.parse(f.spec.get("LocalSize").get(name))
		tuned := f.isParam(blockNames[axis]) && !f.varies(g.local[axis])
		if f.kernelTuner && (tuned || f.spec.get("LocalSize") == nil) {
			g.local[axis] = f.parse(f.standIn(blockNames[axis]))
		}
	}
	if f.dividesProblem() {
		f.readDivisors()
	} else {
		f.readGlobalSize()
	}
	g.dims = 1
	for axis := range axisNames {
		if !f.isOne(g.local[axis]) || !f.isOne(g.extent[axis]) {
			g.dims = axis + 1
		}
	}
}

// standIn returns a node for what the file leaves to a convention.
func (f *file) standIn(text string) *node {
	return &node{file: f.path, line: f.spec.line, path: f.spec.path, token: text}
}

// isOne reports whether an expression is 1 in every configuration, as far as that is plain.
func (f *file) isOne(e *expression) bool {
	if e == nil {
		return true
	}
	if i, ok := f.paramIndex[e.Text]; ok {
		return slices.Equal(f.params[i].texts, []string{"1"})
	}
	return !f.varies(e) && f.whole(nil, e, 1) == 1
}

// dividesProblem reports whether the grid is Kernel Tuner's, which never reads GlobalSize.
// It is not where a file has no sign of that tool but ProblemSize, or makes its GlobalSize of that.
func (f *file) dividesProblem() bool {
	if !f.kernelTuner {
		return false
	}
	i := slices.IndexFunc(f.spec.entries(), func(n *node) bool { return n.key == "GlobalSize" && n.isObject() })
	hasDivisors := func(axis string) bool { return len(f.spec.get("GridDiv"+axis).list()) > 0 }
	if i < 0 || slices.ContainsFunc(axisNames, hasDivisors) {
		return true
	}
	return f.isParam(blockNames[0]) && !strings.Contains(f.spec.entries()[i].canonical(), "ProblemSize")
}

func (f *file) readDivisors() {
	g := &f.geometry
	for axis, name := range axisNames {
		for _, n := range f.spec.get("GridDiv" + name).list() {
			g.divisors[axis] = append(g.divisors[axis], f.parse(n))
		}
		if g.divisors[axis] == nil && f.varies(g.local[axis]) {
			g.divisors[axis] = []*expression{g.local[axis]}
		}
	}
	f.spec.get("GlobalSizeType") // which goes with GlobalSize
}

func (f *file) readGlobalSize() {
	g := &f.geometry
	global := f.spec.need("GlobalSize")
	global.need("X")
	for axis, name := range axisNames {
		g.extent[axis] = f.parse(global.get(name))
		if divisors := f.spec.get("GridDiv" + name); len(divisors.list()) > 0 {
			divisors.fail("it divides ProblemSize, which the file lacks")
		}
	}
	g.inItems = !f.kernel.api.Language().CountsGroups
	if kind := f.spec.get("GlobalSizeType"); kind != nil {
		g.inItems = kind.oneOf("", "OpenCL", "CUDA", "Vulkan") == "OpenCL"
	}
}

func (f *file) sides(c config, axes [3]*expression) backend.Dims {
	dims := slices.Repeat(backend.Dims{1}, f.geometry.dims)
	for axis := range dims {
		if axes[axis] != nil {
			dims[axis] = f.whole(c, axes[axis], 1)
		}
	}
	return dims
}

// localOf returns a configuration's local size, or zeros if it has none, which its description will explain.
func (f *file) localOf(c config) backend.Dims {
	local := make(backend.Dims, f.geometry.dims)
	_ = abort.Try(func() { local = f.sides(c, f.geometry.local) })
	return local
}

func (f *file) hasLocal(c config, local backend.Dims) bool {
	own := f.localOf(c)
	return local == nil || (own.At(0) == local.At(0) && own.At(1) == local.At(1) && own.At(2) == local.At(2))
}

func (f *file) geometryOf(c config) backend.Geometry {
	g := backend.Geometry{Local: f.sides(c, f.geometry.local), Global: f.sides(c, f.geometry.extent)}
	if f.geometry.inItems {
		return g
	}
	for axis, extent := range g.Global {
		var divisors backend.Dims
		for _, e := range f.geometry.divisors[axis] {
			divisors = append(divisors, f.whole(c, e, 1))
		}
		groups := backend.CeilDiv(extent, divisors.Product())
		g.Global[axis] = backend.Dims{groups, g.Local[axis]}.Product()
	}
	return g
}

// launches reports whether a configuration has a shape that a card takes.
func (f *file) launches(c config) bool {
	var g backend.Geometry
	err := abort.Try(func() { g = f.geometryOf(c) })
	return err == nil && g.Local.Product() <= largestLocal
}
