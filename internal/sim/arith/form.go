package arith

import (
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// form is an instruction whose modifiers are being read. One that no builder takes makes it unsupported.
type form struct {
	*ptx.Instruction
	registers []ptx.Register
	types     []ptx.Type
	typesRead int
	others    []string
}

// The pairs of 16-bit integers, which no register or variable is declared as.
var integerPairs = map[string]ptx.Type{"s16x2": ptx.S16, "u16x2": ptx.U16}

func newForm(in *ptx.Instruction) *form {
	f := &form{Instruction: in}
	for _, modifier := range in.Modifiers {
		switch t := ptx.Type(modifier); {
		case t.Bits() > 0 && t.Bits() <= 64:
			f.types = append(f.types, t)
		case integerPairs[modifier] != "":
			f.types = append(f.types, ptx.B32)
			f.others = append(f.others, modifier)
		default:
			f.others = append(f.others, modifier)
		}
	}
	return f
}

// nextType takes a type. Past the last it repeats that, and the form cannot be spent.
func (f *form) nextType() ptx.Type {
	f.typesRead++
	return f.types[min(f.typesRead, len(f.types))-1]
}

// take reports whether the form has a modifier.
func (f *form) take(modifier string) bool { return f.choose(modifier) != "" }

// choose takes the first modifier that is one of the choices, or returns "".
func (f *form) choose(choices ...string) string {
	for i, modifier := range f.others {
		if slices.Contains(choices, modifier) {
			f.others = slices.Delete(f.others, i, i+1)
			return modifier
		}
	}
	return ""
}

func (f *form) spent() bool { return len(f.others) == 0 && f.typesRead == len(f.types) }

type builder func(*form) plan

// either chooses a builder by the form's type.
func either(forIntegers, forReals builder) builder {
	return func(f *form) plan {
		if f.types[0].Float() {
			return forReals(f)
		}
		return forIntegers(f)
	}
}

func refuse(*form) plan { return plan{} }

var builders = map[string]builder{
	"add":  either(addIntegers, rounded),
	"sub":  either(addIntegers, rounded),
	"mul":  either(multiplyIntegers, rounded),
	"mad":  either(multiplyIntegers, rounded),
	"div":  either(divideIntegers, roundedOrApproximate),
	"abs":  either(signOfInteger, signOfReal),
	"neg":  either(signOfInteger, signOfReal),
	"min":  either(extremeInteger, extremeReal),
	"max":  either(extremeInteger, extremeReal),
	"fma":  either(refuse, rounded),
	"rcp":  either(refuse, roundedOrApproximate),
	"sqrt": either(refuse, roundedOrApproximate),

	"rsqrt":    approximate,
	"sin":      approximate,
	"cos":      approximate,
	"lg2":      approximate,
	"ex2":      approximate,
	"tanh":     approximate,
	"copysign": either(refuse, copySign),
	"testp":    either(refuse, classify),

	"addc":  either(addIntegers, refuse),
	"subc":  either(addIntegers, refuse),
	"madc":  either(multiplyIntegers, refuse),
	"rem":   either(divideIntegers, refuse),
	"mul24": multiply24,
	"mad24": multiply24,
	"sad":   sumOfDifference,
	"dp4a":  dotProduct,
	"dp2a":  dotProduct,

	"and":   logic,
	"or":    logic,
	"xor":   logic,
	"not":   logic,
	"cnot":  logic,
	"lop3":  lookUpLogic,
	"shl":   shift,
	"shr":   shift,
	"shf":   funnelShift,
	"popc":  countBits,
	"clz":   countBits,
	"brev":  reverseBits,
	"bfind": findBit,
	"fns":   findNthBit,
	"bfe":   extractField,
	"bfi":   insertField,
	"bmsk":  fieldMask,
	"szext": extendField,
	"prmt":  permute,

	"set":  set,
	"setp": setPredicate,
	"selp": selectByPredicate,
	"slct": selectBySign,
	"mov":  move,
	"cvt":  convert,

	"vadd": video, "vadd2": packedVideo, "vadd4": packedVideo,
	"vsub": video, "vsub2": packedVideo, "vsub4": packedVideo,
	"vmin": video, "vmin2": packedVideo, "vmin4": packedVideo,
	"vmax": video, "vmax2": packedVideo, "vmax4": packedVideo,
	"vset": video, "vset2": packedVideo, "vset4": packedVideo,
	"vshl": video, "vavrg2": packedVideo, "vavrg4": packedVideo,
	"vshr": video, "vabsdiff2": packedVideo, "vabsdiff4": packedVideo,

	"vabsdiff": video,
}
