// Package cdecl reads the declarations of CUDA C++, OpenCL C and host code from the preprocessor's tokens.
// It is tolerant: what it cannot follow, such as code that needs a header which is not here, it passes over.
package cdecl

import "github.com/twinbench/twinbench/internal/format/preprocess"

// Token is a token of the preprocessed source.
type Token = preprocess.Token

// Unit is what a source and its headers declare. Its lists are in the source's order, and its names are qualified,
// as they would be written at the end of the file: without the namespaces that are inline or have no name.
type Unit struct {
	*preprocess.File
	*Scope // the file's

	Functions []*Function // those with a body, outside any class
	Variables []*Variable // those outside any class or function, constants among them
	Records   []*Record   // those with a body, nested ones too; no templates

	declarations []*declaration
}

// Side is where a function runs.
type Side uint8

// The sides. Every function of OpenCL C is for the device, and a constexpr function that is not marked is for both.
const (
	Host Side = iota
	Device
	HostAndDevice
	Kernel
)

// Function is a function's definition. In a template, a type that is a parameter has that parameter's name.
type Function struct {
	Name     string // qualified, and without template arguments
	Side     Side
	Result   Type
	Params   []Param
	Template []TemplateParam // nil unless it is a template
	Args     []string        // the template's arguments, once it has been instantiated
	Body     []Token         // with its braces

	File        string
	First, Last int    // its lines
	Scope       *Scope // what its body sees

	// Instances are the template arguments that the source instantiates, specializes, launches or calls it with.
	// Each list can be written at the end of the file. It may leave out those that are deduced or have defaults.
	Instances [][]string
	Launches  []Launch

	RequiredSize [][]Token // the arguments of reqd_work_group_size, for [Scope.Eval]
	LaunchBounds [][]Token // the arguments of __launch_bounds__

	tokens []Token // all that follows template <...>
	head   *templateHead
}

// Launch is a kernel's launch by host code, as in k<float><<<grid, block>>>(x, n).
type Launch struct {
	In       *Function
	Template [][]Token
	Config   [][]Token // grid and block, and then perhaps shared memory and stream
	Args     [][]Token
}

// Param is a function's parameter. One declared as an array has a pointer's type.
type Param struct {
	Name    string // may be empty
	Type    Type
	Extent  int64 // 8 in "float a[8]"; 0 if none is known
	Default []Token
}

// TemplateParam is a template's parameter.
type TemplateParam struct {
	Name    string
	IsType  bool
	Type    Type // of one that is a value
	Pack    bool
	Default string
}

// Variable is a variable outside any function. Its Type.Space says where it lives.
type Variable struct {
	Name   string
	Type   Type    // a texture or surface reference has the name "texture" or "surface", and Args
	Init   []Token // what follows =, or the brackets that follow its name
	Extern bool
	File   string
	Line   int
}

// Space is an address space.
type Space uint8

// The address spaces. Unstated is host memory for a variable of CUDA C++, unless it is a texture or surface.
const (
	Unstated Space = iota
	Global         // __global, and a __device__ or __managed__ variable
	Constant       // __constant and __constant__
	Local          // __local and __shared__
)

// Access is what a kernel may do with an OpenCL image.
type Access uint8

// The kinds of access. An image for which none is stated is ReadOnly.
const (
	ReadOnly Access = iota
	WriteOnly
	ReadWrite
)

// Unknown is a length that is left out or cannot be evaluated.
const Unknown = -1

// Type is a type with its typedefs resolved: Dims of Pointers to Rows of Name.
type Type struct {
	// Name is the usual spelling of a built-in type ("unsigned int", "long long"), a record's or an enum's qualified
	// name, or else a name that the source does not declare, as written: "float4", "uint", "size_t", "curandState".
	Name   string
	Args   []string // its template arguments, resolved
	Record *Record  // nil unless the source defines it
	Enum   *Enum
	Alias  string // the qualified name of the typedef that it was declared by, if any

	Dims      []int64 // [2 3] in "float a[2][3]"
	Pointers  int
	Rows      []int64 // [3] in "float (*a)[3]"
	Reference bool
	Function  bool // it is a function or a pointer to one, and the rest describes the result

	Const    bool // of Name, so of what a pointer points to; also set by the constant address space of OpenCL C
	Volatile bool
	Space    Space
	Access   Access
	Align    int64 // what an attribute of a typedef or a field asks for, or 0

	record *Record // though it may only have been declared
	open   bool    // it depends on a template's parameter that has no argument
}

// Record is a struct, class or union.
type Record struct {
	Name   string // qualified; that of its typedef if it has no other; else empty
	Tag    string // "struct", "class" or "union"; empty if Name is a typedef's
	Union  bool
	Bases  []Type
	Fields []Field // its own, without the static ones; see [Record.AllFields]

	Align   int64 // what an attribute asks for, or 0
	Pack    int64 // the limit of #pragma pack, 1 for the packed attribute, or 0
	Virtual bool  // it has a virtual function or base

	File string
	Line int

	scope *Scope // nil until it is defined
}

// Field is a record's data member.
type Field struct {
	Name    string // empty for an anonymous struct or union, whose fields count as the record's
	Type    Type
	Bits    int64 // the width of a bit-field, which may be Unknown, or 0
	Private bool  // or protected
}

// Enum is an enumeration.
type Enum struct {
	Name       string
	Underlying string // "int" unless it is stated
	Values     []Enumerator

	scope *Scope
}

// Enumerator is a named value of an enumeration.
type Enumerator struct {
	Name  string
	Value int64
	Known bool
}
