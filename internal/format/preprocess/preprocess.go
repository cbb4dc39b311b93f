// Package preprocess is the preprocessor of CUDA C++, OpenCL C and host code.
// A header that is not here, such as one of the system or the toolkit, is listed and passed over.
package preprocess

// File is a source as the compiler's parser gets it, with what was learnt on the way.
type File struct {
	Tokens    []Token
	Macros    map[string]*Macro // the last definition of each, though it may have been undefined since
	Missing   []Header          // the headers that were not found, each once
	Undefined []Tested          // the macros that a condition tests and nothing defines
	Errors    []Message         // the #error directives that were reached
}

// Header is what an #include names.
type Header struct {
	Name   string
	Quoted bool
	File   string
	Line   int
}

// Tested is a macro in a condition.
type Tested struct {
	Name   string
	Valued bool // its value is used, as in "#if TILE > 1", and not only whether it is defined
	File   string
	Line   int
}

// Message is the text of a directive.
type Message struct {
	Text string
	File string
	Line int
}
