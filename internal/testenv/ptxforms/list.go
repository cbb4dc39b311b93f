package ptxforms

import "strings"

// patterns are the forms. In each, (a|b) stands for either. The results are d and e, or w for a register of 32 bits
// whatever the type. The sources are a, b, c and f.
var patterns = []string{
	"(add|sub|mul.lo|mul.hi|div|rem|min|max).(s|u)(16|32|64) d, a, b",
	"(add|sub).sat.s32 d, a, b",
	"(add|min|max).(s|u)16x2 d, a, b",
	"(min|max).relu.(s32|s16x2) d, a, b",
	"mul.wide.(s|u)(16|32) d, a, b",
	"mad.wide.(s|u)(16|32) d, a, b, c",
	"(mad.lo|mad.hi|sad).(s|u)(16|32|64) d, a, b, c",
	"(mad|mad24).hi.sat.s32 d, a, b, c",
	"mul24.(lo|hi).(s|u)32 d, a, b",
	"mad24.(lo|hi).(s|u)32 d, a, b, c",
	"(abs|neg).s(16|32|64) d, a",
	"(add.cc|addc|addc.cc|sub.cc|subc|subc.cc).(s|u)(32|64) d, a, b",
	"(mad.lo.cc|mad.hi.cc|madc.lo|madc.hi|madc.lo.cc|madc.hi.cc).(s|u)(32|64) d, a, b, c",
	"(dp4a|dp2a.lo|dp2a.hi).(s|u)32.(s|u)32 d, a, b, c",

	"(and|or|xor).(pred|b16|b32|b64) d, a, b",
	"not.pred d, a",
	"(not|cnot).b(16|32|64) d, a",
	"lop3.b32 d, a, b, c, (0x80|0x1A|0x96|0xCA|0x01)",
	"(shl.b|shr.b|shr.u|shr.s)(16|32|64) d, a, b",
	"shf.(l|r).(clamp|wrap).b32 d, a, b, c",
	"(popc|clz|brev).b(32|64) d, a",
	"bfind(|.shiftamt).(s|u)(32|64) d, a",
	"fns.b32 d, a, (0|5|31), c",
	"bfe.(s|u)(32|64) d, a, b, c",
	"bfi.b(32|64) d, a, b, c, f",
	"(bmsk.clamp.b|bmsk.wrap.b|szext.clamp.s|szext.clamp.u|szext.wrap.s|szext.wrap.u)32 d, a, b",
	"prmt.b32(|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16) d, a, b, c",

	"(add|sub|mul)(|.rn|.rz|.rm|.rp)(.f32|.ftz.f32|.sat.f32|.ftz.sat.f32|.f64) d, a, b",
	"(fma|mad).(rn|rz|rm|rp)(.f32|.ftz.f32|.sat.f32|.ftz.sat.f32|.f64) d, a, b, c",
	"div.(rn|rz|rm|rp)(.f32|.ftz.f32|.f64) d, a, b",
	"(rcp|sqrt).(rn|rz|rm|rp)(.f32|.ftz.f32|.f64) d, a",
	"(add|sub|mul)(|.rn)(|.ftz)(|.sat).(f16|f16x2) d, a, b",
	"(add|sub|mul)(|.rn).(bf16|bf16x2) d, a, b",
	"fma.rn(|.ftz)(|.sat|.relu).(f16|f16x2) d, a, b, c",
	"fma.rn(|.relu).(bf16|bf16x2) d, a, b, c",
	"(abs|neg).(f16|ftz.f16|f16x2|ftz.f16x2|bf16|bf16x2|f32|ftz.f32|f64) d, a",
	"(min|max)(|.ftz)(|.NaN).(f16|f16x2|f32) d, a, b",
	"(min|max).(bf16|bf16x2|NaN.bf16|NaN.bf16x2|f64) d, a, b",
	"copysign.(f32|f64) d, a, b",
	"testp.(finite|infinite|number|notanumber|normal|subnormal).(f32|f64) d, a",

	"(rcp|sqrt|rsqrt|sin|cos|lg2|ex2).approx(|.ftz).f32 d, a",
	"div.(approx|full)(|.ftz).f32 d, a, b",
	"(rcp.approx.ftz|rsqrt.approx.ftz|rsqrt.approx).f64 d, a",
	"tanh.approx.(f32|f16|f16x2|bf16|bf16x2) d, a",
	"ex2.approx.(f16|f16x2|ftz.bf16|ftz.bf16x2) d, a",

	"setp.(eq|ne).b(16|32|64) d, a, b",
	"setp.(eq|ne|lt|le|gt|ge).(s|u)(16|32|64) d, a, b",
	"setp.(lo|ls|hi|hs).u32 d, a, b",
	"setp.(eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan).(f16|bf16|f32|ftz.f32|f64) d, a, b",
	"setp.lt.(and|or|xor).(s32|f32|f16x2) d/e, a, b, c",
	"setp.(lt|geu).(f32|f16x2|ftz.f16x2|bf16x2) d/e, a, b",
	"set.(eq|lt).(u32|s32|f32|f16|bf16).(s32|u64|f32|f64) d, a, b",
	"set.(eq|lt).(u32|s32|f16|bf16).f16 d, a, b",
	"set.(eq|ltu|nan).(f16x2.f16x2|u32.f16x2|ftz.f16x2.f16x2|bf16x2.bf16x2|u32.bf16x2|u16.f16|ftz.u32.f32) d, a, b",
	"set.gt.(and|or|xor).u32.(s32|f32|f16x2) d, a, b, c",
	"selp.(b|u|s)(16|32|64) d, a, b, c",
	"selp.f(32|64) d, a, b, c",
	"(slct.b16.s32|slct.b64.s32|slct.f32.f32|slct.ftz.u32.f32) d, a, b, c",

	"mov.(pred|b16|b32|b64|u32|s32|u64|s64|f32|f64) d, a",
	"mov.b(32|64) d, {a, b}",
	"mov.b64 d, {a, b, c, f}",
	"mov.b(32|64) {d, e}, a",
	"(add.f32|add.f64) d, a, (0f3FC00000|0d3FF199999999999A|1.1)",
	"(add.s16|add.s32|and.b64) d, a, -3",
	"cvt.(s|u)(8|16|32|64).(s|u)(8|16|32|64) d, a",
	"cvt.(s8|u8|s16|u16).(s32|u64) w, a",
	"cvt.sat.(s|u)(8|16|32).(s|u)64 d, a",
	"cvt.sat.(u64.s64|s64.u64|u32.s32|s32.u32|u8.s32|s8.s32|s16.u32|u16.s8|u64.s16) d, a",
	"cvt.(rn|rz|rm|rp).(f16|f32|f64).(s|u)(8|16|32|64) d, a",
	"cvt.(rn|rz|rm|rp).bf16.(s|u)(16|32|64) d, a",
	"cvt.rn(.sat|.ftz).f32.s32 d, a",
	"cvt.(rni|rzi|rmi|rpi).(s|u)(8|16|32|64).(f16|f32|f64) d, a",
	"cvt.(rni|rzi|rmi|rpi).(s|u)(16|32|64).bf16 d, a",
	"cvt.(rzi|rmi|rpi)(.ftz|.sat).(s32|u32|s64).f32 d, a",
	"cvt.rzi.(s8|u8|s16).f32 w, a",
	"cvt.(rni|rzi|rmi|rpi).(f16.f16|bf16.bf16|f32.f32|ftz.f32.f32|sat.f32.f32|f64.f64) d, a",
	"cvt.(rn|rz|rm|rp).(f16.f32|f16.f64|bf16.f32|bf16.f64|f32.f64) d, a",
	"cvt.(rn|rz|rm|rp).(ftz.f32.f64|ftz.f16.f32|ftz.bf16.f32|sat.f32.f64) d, a",
	"cvt.(rn.f16.bf16|rn.bf16.f16|rn.sat.f16.f32|rn.relu.f16.f32|rn.relu.bf16.f32) d, a",
	"cvt.(f32.f16|f32.bf16|f64.f16|f64.bf16|f64.f32|ftz.f64.f32|ftz.f32.f16|ftz.f32.bf16) d, a",
	"cvt.(f16.f16|bf16.bf16|f64.f64|f32.f32|ftz.f32.f32|sat.f32.f32|ftz.sat.f32.f32|sat.f64.f64|sat.f16.f16) d, a",
	"cvt.(rn|rz)(|.relu).(f16x2|bf16x2).f32 d, a, b",

	"v(sub|absdiff|min|max).(u32.u32.u32|s32.s32.s32|s32.u32.s32)(|.sat) d, a, b",
	"vadd.(u32.u32.u32|s32.s32.s32|s32.s32.s32.sat|s32.u32.s32.sat) d, a, b",
	"v(absdiff|min|max).(u32.u32.u32|s32.s32.s32).(add|min|max) d, a, b, c",
	"v(add|sub).(u32.u32.u32|s32.s32.s32).add d, a, b, c",
	"v(add|sub).(u32.u32.u32|s32.s32.s32|s32.s32.s32.sat) d, a.b2, b.h1",
	"v(shl|shr).(u32.u32|s32.s32).u32.(clamp|wrap) d, a, b",
	"v(shl|shr).(u32.u32|s32.s32).u32.clamp.add d, a, b, c",
	"vset.(u32.u32|s32.s32).(lt|eq) d, a, b",
	"v(add|sub|avrg|absdiff|min|max)(2|4).(u32.u32.u32|s32.s32.s32)(|.sat|.add) d, a, b, c",
	"vset(2|4).(u32.u32|s32.s32).(eq|ne|lt|le|gt|ge)(|.add) d, a, b, c",
	"vadd4.u32.s32.u32(|.add) d.b20, a.b0123, b.b4473, c",
	"vsub2.s32.s32.u32(|.add) d.h1, a.h01, b.h12, c",

	"atom.(global|shared).add.(u32|s32|u64|f32|f64|noftz.f16|noftz.f16x2|noftz.bf16|noftz.bf16x2)",
	"atom.(global|shared).(min|max).(s|u)(32|64)",
	"atom.(global|shared).(inc|dec).u32",
	"atom.(global|shared).(and|or|xor|exch|cas).b(32|64)",
	"atom.global.cas.b16",
}

// expand returns every text that a pattern stands for. A pair of results is written d/e in it.
func expand(pattern string) []string {
	before, rest, found := strings.Cut(pattern, "(")
	if !found {
		return []string{strings.ReplaceAll(pattern, "/", "|")}
	}
	choices, after, _ := strings.Cut(rest, ")")
	var all []string
	for choice := range strings.SplitSeq(choices, "|") {
		all = append(all, expand(before+choice+after)...)
	}
	return all
}
