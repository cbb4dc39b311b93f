package explain

import "regexp"

// class is a kind of PTX instruction.
type class struct {
	name    string
	pattern *regexp.Regexp
}

func newClass(name, pattern string) class {
	return class{name: name, pattern: regexp.MustCompile(pattern)}
}

// The classes that causes are read from.
var (
	everything   = newClass("instructions", ``)
	doubles      = newClass("float64 arithmetic", `^(add|sub|mul|fma|mad|div|sqrt|rcp|setp|min|max)\..*f64$`)
	widenings    = newClass("float32 to float64", `^cvt\.(ftz\.)?f64\.f32`)
	exact        = newClass("exact division, root", `^(div|sqrt|rcp)\.rn\..*f32`)
	approximate  = newClass("approximate division, root", `^(div|sqrt|rcp|rsqrt)\.(approx|full)\..*f32`)
	vectorAccess = newClass("of those, vectors", `^(ld|st)\.global.*\.v[248]\.`)

	integerDivision = newClass("integer division", `^(div|rem)\.[su]`)
	atomics         = newClass("atomics", `^(atom|red)\.`)
	barriers        = newClass("barriers", `^bar`)
	branches        = newClass("branches", `^br[ax]`)

	loads       = newClass("loads", `^ldu?\.`)
	stores      = newClass("stores", `^st\.`)
	plainAccess = newClass("loads and stores", `^(ldu?|st)\.`)
	swaps       = newClass("compare-and-swap", `^atom\..*cas\.`)
	folded      = newClass("moves", `^(mov|cvta|ld\.(param|const)|st\.param)\.`)
)

// classes are in the order in which they are shown.
var classes = []class{
	everything,
	newClass("float32 arithmetic", `^(add|sub|mul|fma|mad)\..*f32$`),
	doubles,
	widenings,
	exact,
	approximate,
	newClass("approximate functions", `^(sin|cos|ex2|lg2|tanh)\.approx`),
	newClass("integer arithmetic", `^(add|sub|mul|mad|sh[lr]|and|x?or)\..*[sub](16|32|64)$`),
	integerDivision,
	newClass("global loads, stores", `^(ld|st)\.global`),
	vectorAccess,
	newClass("shared loads, stores", `^(ld|st)\.shared`),
	newClass("private loads, stores", `^(ld|st)\.local`),
	atomics,
	barriers,
	branches,
	newClass("calls", `^call`),
}

// count returns how many of the kernels' instructions are of the class.
func (c class) count(kernels ...kernel) int {
	n := 0
	for _, k := range kernels {
		for _, instruction := range k.instructions {
			if c.pattern.MatchString(instruction) {
				n++
			}
		}
	}
	return n
}
