package t1

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// The values of MemoryType.
const (
	scalar = "Scalar"
	vector = "Vector"
	local  = "Local"
	symbol = "Symbol"
)

const (
	maxTypeSize   = 1 << 16
	maxLocalBytes = 1 << 50 // over any device's, and low enough to be added up
)

// argument is an item of Arguments, or the file's SharedMemory.
type argument struct {
	at     *node
	name   string
	memory string
	typ    workload.Type
	opaque bool // its type is custom, so all that is known is its size
	count  amount
	value  amount // of a scalar

	role      workload.Role
	fill      *fill
	reference *fill // or nil
	tolerance workload.Tolerance
	summed    bool // the tolerance bounds the sum of the differences too
	symbol    bool // the program has a variable of its name, which takes it
}

// integers gives OpenCL's names for T1's, some of which are OpenCL's names for vectors.
var integers = map[string]string{
	"int8": "char", "uint8": "uchar", "int16": "short", "uint16": "ushort",
	"int32": "int", "uint32": "uint", "int64": "long", "uint64": "ulong",
}

func (f *file) readArguments() {
	for i, n := range f.spec.get("Arguments").list() {
		a := f.readArgument(n, cmp.Or(n.get("Name").text(), "argument"+strconv.Itoa(i+1)))
		if f.argument(a.name) != nil {
			n.fail("there are two arguments named %s", a.name)
		}
		f.args = append(f.args, a)
	}
	for _, n := range f.spec.get("ReferenceArguments").list() {
		f.readReference(n)
	}
	f.giveRoles()
	if n := f.spec.get("SharedMemory"); n != nil {
		bytes := workload.Vector(workload.UChar, 1)
		f.args = append(f.args, &argument{at: n, name: n.key, memory: local, typ: bytes, count: f.readAmount(n)})
	}
}

func (f *file) argument(name string) *argument {
	for _, a := range f.args {
		if a.name == name {
			return a
		}
	}
	return nil
}

func (f *file) readArgument(n *node, name string) *argument {
	a := &argument{at: n, name: name, memory: n.get("MemoryType").oneOf(vector, scalar, vector, local, symbol)}
	f.readType(a)
	a.count = f.readAmount(n.get("Size"))
	n.get("AccessType").oneOf("", "ReadOnly", "WriteOnly", "ReadWrite")
	f.readSymbol(a)
	switch a.memory {
	case scalar:
		n.get("FillType").oneOf("", "Constant")
		a.value = f.readAmount(n.need("FillValue"))
	case local:
		n.need("Size")
	default:
		a.fill = f.readFill(n, a)
		if a.memory == vector && a.fill.path == "" {
			n.need("Size")
		}
	}
	return a
}

func (f *file) readType(a *argument) {
	n := a.at.need("Type")
	size := f.readAmount(a.at.get("TypeSize")) // which the name of any other type tells
	if n.text() == "custom" {
		a.at.need("TypeSize")
		bytes := f.countOf(f.defaults(), size, 1)
		if bytes > maxTypeSize {
			size.at.fail("it is over the limit of %d bytes", maxTypeSize)
		}
		a.typ = opaqueType(bytes)
		a.opaque = true
		return
	}
	t, ok := workload.ParseType(cmp.Or(integers[n.text()], n.text()), f.kernel.api)
	if !ok {
		known := append(slices.Sorted(maps.Keys(integers)), "bool", "half", "float", "float4", "double", "custom")
		n.fail("%s is not supported; %s", n.text(), suggest.Hint(n.text(), known))
	}
	a.typ = t
}

// opaqueType returns a type of so many bytes.
func opaqueType(bytes int64) workload.Type {
	t := workload.Type{Name: "custom", Stride: bytes}
	for i := range bytes {
		t.Lanes = append(t.Lanes, workload.Lane{Name: fmt.Sprintf("byte[%d]", i), Kind: workload.UChar, Offset: i})
	}
	return t
}

// readSymbol reads KTT's Symbol and Kernel Tuner's constant memory. Without variables, a language takes an argument.
func (f *file) readSymbol(a *argument) {
	constant := a.at.get("MemType").oneOf("", "Constant", "Global") == "Constant"
	wanted := constant || a.memory == symbol
	hasVariables := f.kernel.api.Language().Symbols
	a.symbol = wanted && hasVariables && f.kernel.declares(a.name)
	switch {
	case a.symbol && a.memory != vector && a.memory != symbol:
		a.at.get("MemType").fail("constant memory takes a Vector or a Symbol, not a %s", a.memory)
	case a.symbol || !wanted:
	case !hasVariables && a.memory == symbol && a.count.expression == nil:
		a.memory = scalar
	case !hasVariables:
		a.memory = strings.Replace(a.memory, symbol, vector, 1)
	case a.memory == symbol:
		a.at.fail("%s has no __constant__ or __device__ variable %s", f.kernel.Name, a.name)
	default:
		f.ignored = append(f.ignored, fmt.Sprintf("the MemType of %s (the source has no such variable)", a.name))
	}
}

// giveRoles decides which buffers are judged. Where the file names its outputs, other ReadWrite ones are not.
func (f *file) giveRoles() {
	isNamed := func(a *argument) bool {
		return a.reference != nil || !slices.Contains([]string{"", "0", "False"}, a.at.get("Output").text())
	}
	anyNamed := slices.ContainsFunc(f.args, isNamed)
	for _, a := range f.args {
		usual := "ReadWrite"
		if a.symbol {
			usual = "ReadOnly"
		}
		access := a.at.get("AccessType").oneOf(usual, "ReadOnly", "WriteOnly", "ReadWrite")
		named := isNamed(a)
		switch {
		case access == "WriteOnly":
			a.role = workload.Out
		case access == "ReadOnly" && !named:
			a.role = workload.In
		case anyNamed && !named:
			a.role = workload.Scratch
		default:
			a.role = workload.InOut
		}
	}
}

// addArgument adds an argument to a case's job and its step.
func (f *file) addArgument(job *workload.Job, step *workload.Step, a *argument, c workload.Case) {
	config := f.configOf(c)
	switch a.memory {
	case scalar:
		packed := make([]byte, a.typ.PackedBytes())
		if err := a.putElement(packed, f.valueOf(config, a.value)); err != nil {
			a.value.at.fail("%w", err)
		}
		step.Args = append(step.Args, workload.Arg{Name: a.name, Type: a.typ, Value: a.typ.Unpack(packed)})
		job.Key += fmt.Sprintf("%x ", packed)
	case local:
		bytes := backend.Dims{f.countOf(config, a.count, 0), a.typ.Stride}.Product()
		if bytes > 0 {
			step.Args = append(step.Args, a.localArg(min(bytes, maxLocalBytes)))
		}
	default:
		buffer := f.buffer(a, c)
		job.Buffers = append(job.Buffers, buffer)
		job.Key += fmt.Sprint(buffer.Count, " ")
		if a.symbol {
			step.Source.Symbols = append(slices.Clip(step.Source.Symbols), a.name)
		}
		if a.memory == vector {
			step.Args = append(step.Args, workload.BufferArg(a.name))
		}
	}
}

// localArg gives no type to SharedMemory, which suits a parameter of any.
func (a *argument) localArg(bytes int64) workload.Arg {
	arg := workload.Arg{Name: a.name, LocalBytes: bytes}
	if a.at.isObject() {
		arg.Type = a.typ
	}
	return arg
}

func (f *file) buffer(a *argument, c workload.Case) workload.Buffer {
	b := workload.Buffer{Name: a.name, Type: a.typ, Role: a.role, Count: max(a.fill.elements, 1)}
	if a.count.expression != nil {
		b.Count = f.countOf(f.configOf(c), a.count, 1)
	}
	b.Fill = a.fill.generator(b.Count, c.Seed)
	if a.symbol {
		b.Symbol = a.name
	}
	switch {
	case a.reference != nil:
		b.Expect = a.reference.generator(b.Count, c.Seed)
		b.Tolerance = a.tolerance
	case f.kernel.fastMath:
		b.Tolerance = f.shared.Tolerance(a.typ, backend.Fast)
	default:
		b.Tolerance = f.shared.Tolerance(a.typ, c.Math)
	}
	return b
}
