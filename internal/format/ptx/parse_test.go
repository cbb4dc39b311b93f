package ptx

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const sample = `
.version 8.8
.target sm_70, debug
.address_size 64
.func (.param .b32 out) twice(.param .b32 in);
.extern .func abort();
.global .align 4 .u32 table[2][3] = {{1}, {0x10, -2}};
.global .align 8 .u64 pointers[] = {generic(table)+8, twice, later};
.global .align 1 .u8 packed[9] = {1, 0XFF(generic(table)), 0xFF00(generic(table))};
.const .f64 later = -1.5e-1;
.global .samplerref sampler = { addr_mode_0 = clamp_to_edge, force_unnormalized_coords = 1 };
.extern .shared .align 16 .b8 dynamic[];

.visible .entry kernel(.param .u64 .ptr .global .align 4 data, .param .align 8 .b8 record[24])
.maxntid 128, 2
.minnctapersm 2
{
	.reg .pred %p<2>; .reg .b32 %r<100000>; .reg .v2 .f32 pair;
	.local .align 4 .b8 depot[4*3];
	.loc 1 10 3
	mov.u32 %r7, %tid.x; /* two
	lines */
	.loc 2 20 1, function_name $L__info_string0+4, inlined_at 1 10 3
	.loc 2 30 1, function_name $L__info_string1, inlined_at 2 20 1
	@!%p1 bra DONE;
	{ .reg .b32 %r7; ld.local.u32 %r7, [depot+-4]; bra DONE; DONE: }
	setp.lt.f32 %p0|%p1, pair.y, 0fBF800000;
	{ .param .b32 argument; call.uni (argument), twice, (argument); }
	cases: .branchtargets DONE, OTHER;
	brx.idx %r7, cases;
OTHER:
	tex.2d.v4.f32.f32 {pair.x, _, _, _}, [%r7, sampler, pair];
	vadd4.u32.u32.u32 %r7, %r7.b3210, -(1<<4), %r7;
DONE:
	ret;
}
.func (.param .b32 out) twice(.param .b32 in) { ret; }
.file 1 "C:\\a b\\k.cu", 0, 0
.file 2 "header.h"
.section .debug_str { $L__info_string0: .b8 95,0 }
.metadata_section { .metadata 0 { "cl_kernel_attributes", "kernel" } }
`

func TestAModuleIsReadWithItsNamesResolved(t *testing.T) {
	m, err := Parse(strings.ReplaceAll(sample, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	k, twice := m.Function("kernel"), m.Function("twice")
	table, pointers, packed, later := m.Variables[0], m.Variables[1], m.Variables[2], m.Variables[3]
	inlined := &Position{"header.h", 30, 1, &Position{"header.h", 20, 1, &Position{`C:\a b\k.cu`, 10, 3, nil}}}
	for name, test := range map[string]struct{ got, want any }{
		"header":           {[]any{m.Version, m.Target, m.Options, m.AddressBits}, []any{"8.8", "sm_70", []string{"debug"}, 64}},
		"defined":          {[]bool{k.Kernel, twice.Kernel, twice.Defined, m.Function("abort").Defined}, []bool{true, false, true, false}},
		"short row":        {table.Initial, []Operand{integer(1), integer(0), integer(0), integer(16), integer(-2)}},
		"sizes":            {[]int64{table.Size, pointers.Size, m.Variables[5].Size, k.Params[1].Size, k.Variables[0].Size}, []int64{24, 24, 0, 24, 12}},
		"addresses":        {pointers.Initial, []Operand{{Kind: Symbol, Variable: table, Generic: true, Offset: 8}, {Kind: Callee, Function: twice}, {Kind: Symbol, Variable: later}}},
		"byte of address":  {packed.Initial[2].Byte, uint8(2)},
		"decimal":          {later.Initial[0].Bits, math.Float64bits(-0.15)},
		"sampler":          {m.Variables[4].Settings["addr_mode_0"], "clamp_to_edge"},
		"pointer":          {[]any{k.Params[0].Pointee, k.Params[0].Align}, []any{Global, int64(8)}},
		"bounds":           {k.MaxThreads, [3]int{128, 2, 1}},
		"used registers":   {len(k.Registers), 6},
		"special":          {k.Body[0].Operands[1], Operand{Kind: Special, Name: "%tid.x"}},
		"line":             {k.Body[1].Line, 25},
		"inlined":          {k.Body[1].Source, inlined},
		"guard":            {*k.Body[1].Guard, Operand{Kind: Named, Register: 1, Negated: true}},
		"outer label":      {k.Body[1].Operands[0].Target, 9},
		"inner label":      {k.Body[3].Operands[0].Target, 4},
		"inner register":   {k.Body[2].Operands[0].Register, 2},
		"offset and space": {[]any{k.Body[2].Operands[1].Offset, k.Body[2].Space()}, []any{int64(-4), Local}},
		"pair":             {k.Body[4].Operands[0].Elements[1].Register, 1},
		"element":          {k.Body[4].Operands[1].Register, k.Body[7].Operands[1].Elements[2].Elements[1].Register},
		"float":            {k.Body[4].Operands[2], Operand{Kind: Constant, Literal: F32, Bits: 0xBF800000}},
		"callee":           {k.Body[5].Operands[1].Function, twice},
		"argument":         {k.Body[5].Operands[2].Elements[0].Variable, k.Variables[1]},
		"targets":          {k.Body[6].Operands[1].Elements, []Operand{{Kind: Label, Target: 9}, {Kind: Label, Target: 7}}},
		"selector":         {k.Body[8].Operands[1].Selector, "b3210"},
		"expression":       {k.Body[8].Operands[2], integer(-16)},
	} {
		if !reflect.DeepEqual(test.got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, test.got, test.want)
		}
	}
}

func TestAFaultIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		".entry k() {\nmov.u32 %r1, 0; }":                           `"%r1" is not declared`,
		".entry k() { .reg .b32 %r<2>;\nmov.u32 %r2, 0; }":          `"%r2" is not declared`,
		".entry k() { { L: }\nbra L; }":                             `"L" is not declared`,
		".entry k() { L:\nL: ret; }":                                "defined twice",
		".entry k() {}\n.entry k() {}":                              "defined twice",
		".entry k() {\nret":                                         "the end of the text",
		"\n/* open":                                                 "not closed",
		"\n.global .f128 x;":                                        ".f128 is not known",
		"\n.global .b8 x[1] = {1, 2};":                              "more initial values",
		"\n.global .b8 x[4294967296][4294967296];":                  "larger than",
		"\n.global .b8 x = 99999999999999999999;":                   "not a number",
		"\n.global .b8 x = 1/0;":                                    "divided by zero",
		"\n.global .u64 x = nowhere;":                               "not declared",
		"\n.global .b8 x = " + strings.Repeat("-", 1e6):             "nesting",
		"\n.entry k() " + strings.Repeat("{", 1e6):                  "nesting",
		"\n.entry k() { mov.b32 " + strings.Repeat("[{", 1e6) + ";": "nesting",
	} {
		_, err := Parse(text)
		var fault *Error
		if !errors.As(err, &fault) || fault.Line != 2 || !strings.Contains(fault.Message, want) {
			t.Errorf("%.60q: got %v, want %q on line 2", text, err, want)
		}
	}
}

func TestATableOverTheLimitIsRefusedButCanBeSkimmed(t *testing.T) {
	text := ".global .b8 table[2][5000000] = {{1}, {2}};\n.entry k(.param .u32 n) {}"
	if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), "more than 4194304 operands") {
		t.Errorf("got %v", err)
	}
	if sizes := ParamBytes(text, "k"); len(sizes) != 1 {
		t.Errorf("got %v", sizes)
	}
}

func TestASkimPassesOverWhatItDoesNotKnow(t *testing.T) {
	const text = `.novelty 3
.global .f256 wide;
.entry k(.param .u32 n, .param .b8 record[12]) .newhint 2, 3
{
	.reg .e2m1 %q; .reg .b32 %r;
	future.op {%q}, <%r>;
	@%new future.op %q, %newspecial, wide;
	ret;
}`
	if _, err := Parse(text); err == nil {
		t.Error("Parse took it")
	}
	m, err := Skim(text)
	if err != nil || len(m.Function("k").Body) != 2 || !reflect.DeepEqual(ParamBytes(text, "k"), []int64{4, 12}) {
		t.Errorf("got %+v, %v", m, err)
	}
}

// checkResolved fails unless the text is refused, or every index in its module is in range.
func checkResolved(t *testing.T, text string) {
	for _, read := range []func(string) (*Module, error){Parse, Skim} {
		if m, err := read(text); err == nil {
			checkModule(t, m, text)
		}
	}
}

func checkModule(t *testing.T, m *Module, text string) {
	for _, f := range m.Functions {
		var check func([]Operand)
		check = func(operands []Operand) {
			for _, o := range operands {
				if o.Kind > Pair || o.Kind == Named && o.Register >= len(f.Registers) || o.Target > len(f.Body) {
					t.Fatalf("%+v is not resolved in\n%s", o, text)
				}
				check(o.Elements)
			}
		}
		for _, in := range f.Body {
			check(in.Operands)
		}
	}
}

func TestDamagedTextsAreRefusedOrResolved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := sample
		for range 1 + random.IntN(3) {
			at, from := random.IntN(len(text)-20), random.IntN(len(text)-20)
			text = text[:at] + text[from:from+random.IntN(20)] + text[at+random.IntN(20):]
		}
		checkResolved(t, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(checkResolved)
}
