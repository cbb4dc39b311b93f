package preprocess

// Macro is a macro's definition.
type Macro struct {
	Name         string
	FunctionLike bool
	Params       []string // the last of a variadic macro is __VA_ARGS__, unless it is named
	Variadic     bool
	Body         []Token
	File         string
	Line         int

	Given       bool     // by the options or the language, and not by the source
	Guards      []string // the undefined macros that the conditions around it test
	Overridable bool     // it is among its own guards, so a -D takes its place

	expanding bool
}
