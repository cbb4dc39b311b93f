package backend

import (
	"fmt"
	"strings"
)

// Math is how freely a compiler may treat floating-point arithmetic.
type Math string

// The arithmetic modes.
const (
	Strict Math = "strict" // division and square root are correctly rounded
	Fast   Math = "fast"   // --use_fast_math and -cl-fast-relaxed-math
	Native Math = "native" // each compiler's defaults: strict in CUDA, approximate in OpenCL
)

// Source is a program to compile.
type Source struct {
	Name    string   // the file name that messages show
	Text    string   // CUDA C++ or OpenCL C
	Kernels []string // the kernels that will be launched
	Defines []Define
	Options []string // for the compiler, as they are
	Math    Math     // Strict if empty
}

// Define is a macro.
type Define struct {
	Name, Value string
}

// Expanded returns the text with the macros defined ahead of it, and line
// numbers kept true. Macros are not passed as -D options, because one named T
// or N would then break NVRTC's built-in header.
func (s Source) Expanded() string {
	var text strings.Builder
	for _, d := range s.Defines {
		fmt.Fprintf(&text, "#define %s %s\n", d.Name, d.Value)
	}
	name := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace(s.Name)
	fmt.Fprintf(&text, "#line 1 \"%s\"\n%s\n", name, strings.TrimPrefix(s.Text, "\ufeff"))
	return text.String()
}
