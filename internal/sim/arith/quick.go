package arith

import (
	"math"
	"strings"
)

// quickForms has a loop of its own for each of the commonest forms, with no call for each lane.
// A test holds each against its general form.
var quickForms = byName(map[string]Func{
	"fma.rn.f32": fuseSingles,
	"cvt.rzi.s32.f32": func(r []*Reg, mask uint32) {
		each1(r, mask, truncateSingle)
	},
	"mov.b32 mov.u32 mov.s32 mov.f32 cvt.u32.u64 cvt.u64.u32": func(r []*Reg, mask uint32) {
		each1(r, mask, func(a uint64) uint64 { return low(a) })
	},
	"mov.b64 mov.u64 mov.s64 mov.f64": func(r []*Reg, mask uint32) {
		each1(r, mask, func(a uint64) uint64 { return a })
	},
	"cvt.s64.s32": func(r []*Reg, mask uint32) {
		each1(r, mask, func(a uint64) uint64 { return uint64(int32(a)) })
	},
	"add.s32 add.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a + b) })
	},
	"add.s64 add.u64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return a + b })
	},
	"sub.s32 sub.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a - b) })
	},
	"sub.s64 sub.u64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return a - b })
	},
	"mul.lo.s32 mul.lo.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a * b) })
	},
	"mul.lo.s64 mul.lo.u64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return a * b })
	},
	"mul.wide.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return uint64(int32(a)) * uint64(int32(b)) })
	},
	"mul.wide.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a) * low(b) })
	},
	"mad.lo.s32 mad.lo.u32": func(r []*Reg, mask uint32) {
		each3(r, mask, func(a, b, c uint64) uint64 { return low(a*b + c) })
	},
	"mad.lo.s64 mad.lo.u64": func(r []*Reg, mask uint32) {
		each3(r, mask, func(a, b, c uint64) uint64 { return a*b + c })
	},
	"min.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(uint64(min(int32(a), int32(b)))) })
	},
	"max.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(uint64(max(int32(a), int32(b)))) })
	},
	"and.b32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a & b) })
	},
	"or.b32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a | b) })
	},
	"xor.b32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a ^ b) })
	},
	"and.b64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return a & b })
	},
	"and.pred": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return a & b & 1 })
	},
	"or.pred": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return (a | b) & 1 })
	},
	"shl.b32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a << uint32(b)) })
	},
	"shl.b64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return a << uint32(b) })
	},
	"shr.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(a) >> uint32(b) })
	},
	"shr.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return low(uint64(int32(a) >> uint32(b))) })
	},
	"selp.b32 selp.u32 selp.s32 selp.f32": func(r []*Reg, mask uint32) {
		each3(r, mask, func(a, b, c uint64) uint64 { return low(choice(a, b, c)) })
	},
	"selp.b64 selp.u64 selp.s64 selp.f64": func(r []*Reg, mask uint32) {
		each3(r, mask, func(a, b, c uint64) uint64 { return choice(a, b, c) })
	},
	"setp.eq.s32 setp.eq.u32 setp.eq.b32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(low(a) == low(b)) })
	},
	"setp.eq.s64 setp.eq.u64 setp.eq.b64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(a == b) })
	},
	"setp.ne.s32 setp.ne.u32 setp.ne.b32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(low(a) != low(b)) })
	},
	"setp.ne.s64 setp.ne.u64 setp.ne.b64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(a != b) })
	},
	"setp.lt.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(int32(a) < int32(b)) })
	},
	"setp.lt.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(low(a) < low(b)) })
	},
	"setp.lt.s64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(int64(a) < int64(b)) })
	},
	"setp.lt.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(f32(a) < f32(b)) })
	},
	"setp.le.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(int32(a) <= int32(b)) })
	},
	"setp.le.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(low(a) <= low(b)) })
	},
	"setp.le.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(f32(a) <= f32(b)) })
	},
	"setp.gt.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(int32(a) > int32(b)) })
	},
	"setp.gt.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(low(a) > low(b)) })
	},
	"setp.gt.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(f32(a) > f32(b)) })
	},
	"setp.ge.s32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(int32(a) >= int32(b)) })
	},
	"setp.ge.u32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(low(a) >= low(b)) })
	},
	"setp.ge.s64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(int64(a) >= int64(b)) })
	},
	"setp.ge.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return truth(f32(a) >= f32(b)) })
	},
	"add.f32 add.rn.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return bits32(f32(a) + f32(b)) })
	},
	"add.f64 add.rn.f64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return bits64(f64(a)+f64(b), a, b, b) })
	},
	"sub.f32 sub.rn.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return bits32(f32(a) - f32(b)) })
	},
	"sub.f64 sub.rn.f64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return bits64(f64(a)-f64(b), a, b, b) })
	},
	"mul.f32 mul.rn.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return bits32(f32(a) * f32(b)) })
	},
	"mul.f64 mul.rn.f64": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return bits64(f64(a)*f64(b), a, b, b) })
	},
	"div.rn.f32": func(r []*Reg, mask uint32) {
		each2(r, mask, func(a, b uint64) uint64 { return bits32(f32(a) / f32(b)) })
	},
	"sqrt.rn.f32": func(r []*Reg, mask uint32) {
		each1(r, mask, func(a uint64) uint64 { return bits32(float32(math.Sqrt(float64(f32(a))))) })
	},
	"fma.rn.f64": func(r []*Reg, mask uint32) {
		each3(r, mask, func(a, b, c uint64) uint64 { return bits64(math.FMA(f64(a), f64(b), f64(c)), a, b, c) })
	},
	"cvt.rn.f32.s32": func(r []*Reg, mask uint32) {
		each1(r, mask, func(a uint64) uint64 { return bits32(float32(int32(a))) })
	},
})

func byName(groups map[string]Func) map[string]Func {
	forms := map[string]Func{}
	for names, run := range groups {
		for name := range strings.FieldsSeq(names) {
			forms[name] = run
		}
	}
	return forms
}
