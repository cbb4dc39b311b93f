package cdecl

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// specifiers are what comes before the names in a declaration.
type specifiers struct {
	attributes
	typ     Type
	guessed bool            // nothing declares the type's name
	words   map[string]bool // the keywords among them, such as static and __global__

	defines []string       // the names that the body of a record or an enum among them declares
	members []*declaration // of such a record
}

// attributes are those that matter here, in any of their spellings.
type attributes struct {
	align                      int64
	packed                     bool
	requiredSize, launchBounds [][]Token
}

var (
	plainKeywords = set(`typedef static extern inline constexpr consteval constinit friend virtual explicit mutable
		register thread_local typename restrict __restrict __restrict__ __inline __inline__ __forceinline
		__forceinline__ __noinline__ __inline_hint__ __extension__ __grid_constant__ __cdecl __stdcall
		__global__ __host__ __kernel __private __generic const volatile __const`)
	spaceKeywords = set("kernel private generic global constant local read_only write_only read_write")

	spaces = map[string]Space{
		"__device__": Global, "__managed__": Global, "__constant__": Constant, "__shared__": Local,
		"__global": Global, "__constant": Constant, "__local": Local,
	}
	accesses = map[string]Access{"__read_only": ReadOnly, "__write_only": WriteOnly, "__read_write": ReadWrite}

	attributeWords = set(`__attribute__ __attribute __declspec __align__ alignas _Alignas __builtin_align__
		__launch_bounds__ __maxnreg__ __cluster_dims__ __block_size__`)

	// notTypes are the keywords that could be taken for the name of a type from a missing header.
	notTypes = set(`operator template return else case goto new delete throw sizeof do if for while switch
		break continue default namespace using true false nullptr this asm`)
)

var otherKeywords = set("struct union class enum alignof decltype noexcept static_assert try catch")

// IsKeyword reports whether C++ keeps a word for itself.
func IsKeyword(word string) bool {
	return typeKeywords[word] || plainKeywords[word] || notTypes[word] || otherKeywords[word]
}

// keyword returns the next token if it is a keyword that needs no operand, in its spelling with underscores.
func (c *cursor) keyword() string {
	word := c.text(0)
	isKernel := word == "kernel" && c.text(1) == "void" // in whichever language
	if isKernel || c.scope.spaceKeywords && spaceKeywords[word] {
		return "__" + word
	}
	if _, isAccess := accesses[word]; isAccess || plainKeywords[word] || spaces[word] != Unstated {
		return word
	}
	return ""
}

func (c *cursor) specifiers() specifiers {
	s := specifiers{words: map[string]bool{}}
	var builtIn []string
	for {
		hasType := s.typ.Name != "" || s.typ.record != nil || s.typ.Enum != nil
		switch word := c.text(0); {
		case c.keyword() != "":
			s.words[c.keyword()] = true
			c.take(1)
		case c.at(0).Kind == preprocess.Pragma || c.at(0).Kind == preprocess.String && s.words["extern"]:
			c.take(1)
		case c.attribute(&s.attributes):
		case typeKeywords[word]:
			builtIn = append(builtIn, c.take(1)[0].Text)
			s.typ, s.guessed = Type{Name: usualSpelling(builtIn)}, false
		case word == "struct" || word == "class" || word == "union":
			c.record(&s)
		case word == "enum":
			c.enum(&s)
		case word == "decltype" || word == "typeof" || word == "__typeof__":
			c.take(1)
			s.typ = Type{Name: word + "(" + preprocess.Join(c.inside()) + ")"}
		case hasType && (!s.guessed || !c.followsMacro()) || !c.typeName(&s):
			s.qualify()
			return s
		}
	}
}

// followsMacro reports whether a type is next, so that an unknown name before it was a macro, as in "API Cell f()".
func (c *cursor) followsMacro() bool {
	return c.isName(0) && c.isName(1) && !attributeWords[c.text(1)]
}

// typeName passes the name of a type, if one is next.
func (c *cursor) typeName(s *specifiers) bool {
	if notTypes[c.text(0)] {
		return false
	}
	ahead := *c
	p := ahead.path()
	name := p.last().name
	isConstructor := ahead.text(0) == "(" && ahead.text(1) != "*" && ahead.text(1) != "&" &&
		(len(p) > 1 && p[len(p)-2].name == name || c.scope.isRecordNamed(name))
	if name == "" || isConstructor || name[0] == '~' || isOperator(name) {
		return false
	}
	switch e := c.scope.lookUp(p); {
	case e != nil && e.typ != nil:
		s.typ, s.guessed = e.typ.withRecord(), false
	case e != nil && e.isValue, e == nil && ahead.startsDefinition():
		return false
	default:
		written := c.rest[:len(c.rest)-len(ahead.rest)]
		s.typ = Type{Name: p.String(), open: c.scope.isOpen(written)}
		if slices.ContainsFunc(p[:len(p)-1], func(s step) bool { return s.hasArgs }) && !p.last().hasArgs {
			s.typ.Name = preprocess.Join(written)
		}
		if bare := strings.TrimPrefix(strings.TrimPrefix(s.typ.Name, "cuda::"), "std::"); isStandard(bare) {
			s.typ.Name = bare
		}
		s.guessed = e == nil && !isStandard(s.typ.Name)
		for _, arg := range p.last().args {
			s.typ.Args = append(s.typ.Args, c.scope.spell(arg))
		}
	}
	*c = ahead
	return true
}

func isOperator(name string) bool {
	return strings.HasPrefix(name, "operator") && preprocess.Lex(name)[0].Text == "operator"
}

// qualify applies the keywords to the type.
func (s *specifiers) qualify() {
	isPointer := s.typ.Pointers > 0 // by a typedef, so that a qualifier is not of what it points to
	s.typ.Const = s.typ.Const || !isPointer && (s.isConst() || s.words["__constant"])
	s.typ.Volatile = s.typ.Volatile || !isPointer && s.words["volatile"]
	for word := range s.words {
		s.typ.Space = max(s.typ.Space, spaces[word]) // "__device__ __constant__" is constant
		s.typ.Access = max(s.typ.Access, accesses[word])
	}
}

func (s *specifiers) isConst() bool {
	return s.words["const"] || s.words["__const"] || s.words["constexpr"]
}

// attribute passes an attribute, if one is next.
func (c *cursor) attribute(a *attributes) bool {
	switch word := c.text(0); {
	case word == "[" && c.text(1) == "[":
		c.inside()
	case !attributeWords[word]:
		return false
	case strings.HasPrefix(word, "__attribute"):
		c.take(1)
		for _, item := range Split(c.scope.cursor(c.inside()).inside()) {
			c.scope.cursor(item).oneAttribute(a)
		}
	case word == "__declspec":
		c.take(1)
		c.scope.cursor(c.inside()).oneAttribute(a)
	default:
		c.oneAttribute(a)
	}
	return true
}

func (c *cursor) oneAttribute(a *attributes) {
	name := strings.Trim(preprocess.Join(c.take(1)), "_")
	var operand []Token
	if c.text(0) == "(" {
		operand = c.inside()
	}
	switch name {
	case "packed":
		a.packed = true
	case "reqd_work_group_size":
		a.requiredSize = Split(operand)
	case "launch_bounds":
		a.launchBounds = Split(operand)
	case "aligned", "align", "alignas", "Alignas", "builtin_align":
		align, known := c.scope.Eval(operand)
		if !known {
			t, _ := c.scope.wholeType(operand)
			align = t.bytes()
		}
		a.align = max(a.align, align)
	}
}

func (c *cursor) attributes(a *attributes) {
	for c.attribute(a) {
	}
}
