package ptx

import (
	"slices"
	"strings"
)

// Module is a whole PTX text, with every name resolved.
type Module struct {
	Version     string   // such as "8.8"
	Target      string   // such as "sm_70"
	Options     []string // of the target; "texmode_independent" marks OpenCL's code
	AddressBits int
	Variables   []*Variable
	Functions   []*Function
}

// Function returns the kernel or function of that name, or nil.
func (m *Module) Function(name string) *Function {
	for _, f := range m.Functions {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Function is a kernel or a device function.
type Function struct {
	Name    string
	Kernel  bool
	Defined bool // false for one that is only declared, as vprintf is
	Line    int  // in the PTX

	Results   []*Variable
	Params    []*Variable
	Variables []*Variable // of the body, in any scope: local and shared arrays, and the parameters of its calls
	Registers []Register  // those that the body uses
	Body      []Instruction

	MaxThreads      [3]int // .maxntid, or zeros
	RequiredThreads [3]int // .reqntid, or zeros
}

// Register is one scalar register. Those of different scopes may have the same name.
type Register struct {
	Name string
	Type Type
}

// Space is a state space.
type Space string

// The state spaces.
const (
	Generic Space = ""
	Global  Space = "global"
	Shared  Space = "shared"
	Const   Space = "const"
	Local   Space = "local"
	Param   Space = "param"
	Reg     Space = "reg" // only for the parameters and results of a device function
)

// Variable is a named piece of memory.
type Variable struct {
	Name   string
	Space  Space
	Type   Type  // of one number
	Size   int64 // in bytes; 0 for an array of open size, as dynamic shared memory is
	Align  int64
	Extern bool
	Line   int // in the PTX

	Pointee  Space // for a kernel's parameter that is marked .ptr
	Register int   // for Space Reg: its index in the function's Registers

	// Initial has the first numbers, and the rest are zero. Each is a Constant, a Symbol or a Callee.
	Initial []Operand
	// Settings has the initialiser of a sampler or a texture, such as "filter_mode": "nearest".
	Settings map[string]string
}

// Instruction is one instruction, such as "@!%p1 ld.global.f32 %f1, [%rd1+4]".
type Instruction struct {
	Opcode    string   // "ld"
	Modifiers []string // "global", "f32"
	Operands  []Operand
	Guard     *Operand  // the predicate, or nil
	Line      int       // in the PTX
	Source    *Position // nil without line information
}

// Name returns the opcode with its modifiers, such as "div.rn.f32".
func (in *Instruction) Name() string {
	return strings.Join(append([]string{in.Opcode}, in.Modifiers...), ".")
}

// Has reports whether the instruction has a modifier.
func (in *Instruction) Has(modifier string) bool { return slices.Contains(in.Modifiers, modifier) }

// Types returns the modifiers that are types.
func (in *Instruction) Types() []Type {
	var types []Type
	for _, modifier := range in.Modifiers {
		if Type(modifier).Bits() > 0 {
			types = append(types, Type(modifier))
		}
	}
	return types
}

// Space returns the state space that the instruction names, or Generic.
func (in *Instruction) Space() Space {
	for _, modifier := range in.Modifiers {
		name, _, _ := strings.Cut(modifier, "::")
		if space := Space(name); space.inMemory() {
			return space
		}
	}
	return Generic
}

func (s Space) inMemory() bool {
	return s == Global || s == Shared || s == Const || s == Local || s == Param
}

// Position is a place in the source that the PTX was compiled from.
type Position struct {
	File         string
	Line, Column int       // line 0 is code that belongs to no one line
	InlinedAt    *Position // the call, if this is in a function that was inlined
}

// Kind says what an operand is.
type Kind uint8

// The kinds of operands, each with the fields that it sets.
const (
	Sink     Kind = iota // _
	Named                // a register: Register, Negated, Selector
	Special              // %tid.x: Name
	Constant             // Bits, Literal
	Symbol               // a variable's address: Variable, Offset, Generic, Byte
	Callee               // a function: Function
	Label                // Target
	Targets              // the name of .branchtargets or .calltargets: Elements. A .callprototype has none.
	Address              // [base+offset]: Elements[0] and Offset. A texture's has more Elements: [handle, {x, y}]
	Vector               // {a, b}: Elements
	List                 // (a, b): Elements
	Pair                 // a|b: Elements
)

// Operand is an instruction's operand, or a number of an initialiser.
type Operand struct {
	Kind     Kind
	Negated  bool   // !%p1, or -%r1 in a video instruction
	Generic  bool   // generic(name)
	Byte     uint8  // 1 to 8 if only that byte of the address is meant, as in 0xFF00(name); else 0
	Register int    // an index in the function's Registers
	Selector string // "b0" of %r1.b0
	Name     string
	Literal  Type   // S64, F32 or F64: what Bits holds
	Bits     uint64 // in two's complement or IEEE 754
	Offset   int64
	Target   int // an index in the function's Body, or its length
	Variable *Variable
	Function *Function
	Elements []Operand
}
