package ptx

// Type is a fundamental type, spelt as in PTX without the dot.
type Type string

// The types.
const (
	Pred Type = "pred"

	B8   Type = "b8"
	B16  Type = "b16"
	B32  Type = "b32"
	B64  Type = "b64"
	B128 Type = "b128"
	U8   Type = "u8"
	U16  Type = "u16"
	U32  Type = "u32"
	U64  Type = "u64"
	S8   Type = "s8"
	S16  Type = "s16"
	S32  Type = "s32"
	S64  Type = "s64"

	F16    Type = "f16"
	F16x2  Type = "f16x2"
	BF16   Type = "bf16"
	BF16x2 Type = "bf16x2"
	F32    Type = "f32"
	F64    Type = "f64"

	TexRef     Type = "texref"
	SamplerRef Type = "samplerref"
	SurfRef    Type = "surfref"
)

// Bits returns the width of a type, or 0 if it is none of those above.
func (t Type) Bits() int {
	switch t {
	case Pred:
		return 1
	case B8, U8, S8:
		return 8
	case B16, U16, S16, F16, BF16:
		return 16
	case B32, U32, S32, F32, F16x2, BF16x2:
		return 32
	case B64, U64, S64, F64, TexRef, SamplerRef, SurfRef:
		return 64
	case B128:
		return 128
	}
	return 0
}

// Bytes returns the size of a type in memory.
func (t Type) Bytes() int { return t.Bits() / 8 }

// Signed reports whether the type is a signed integer.
func (t Type) Signed() bool { return t == S8 || t == S16 || t == S32 || t == S64 }

// Float reports whether the type holds floating-point numbers.
func (t Type) Float() bool {
	return t == F16 || t == F16x2 || t == BF16 || t == BF16x2 || t == F32 || t == F64
}
