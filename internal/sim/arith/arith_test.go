package arith

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

func parse(t testing.TB, text string) (*ptx.Function, *ptx.Instruction) {
	t.Helper()
	module, err := ptx.Parse(".entry k() { .reg .b16 a, b, c, d; " + text + "; }")
	if err != nil {
		t.Fatal(err)
	}
	return module.Functions[0], &module.Functions[0].Body[0]
}

func TestAnUnknownFormIsRefusedByName(t *testing.T) {
	for _, text := range []string{
		"cvt.rna.tf32.f32 d, a", "cvt.rn.satfinite.f16.f32 d, a", "add.f32x2 d, a, b", "add.rn.rz.f32 d, a, b",
		"mul.s32 d, a, b", "mov.b128 d, {a, b}", "max.f32 d, a, b, c", "add.s32 d, a", "add.s32 d, a.b0, b",
		"add.s32 d, -a, b", "cvt.s32.f32 d, a", "cvt.s32 d, a", "setp.s32 d, a, b", "fma.rn.s32 d, a, b, c", "sin.f32 d, a",
		"min.xorsign.abs.f32 d, a, b", "vadd4.u32.u32.u32 d, a.b32, b, c",
	} {
		name, _, _ := strings.Cut(text, " ")
		_, err := Lookup(parse(t, text))
		if err == nil || errors.Is(err, ErrNotArithmetic) || !strings.HasPrefix(err.Error(), name+" is not supported") {
			t.Errorf("%s: got %v", text, err)
		}
	}
	if _, err := Lookup(parse(t, "ld.global.f32 d, [a]")); !errors.Is(err, ErrNotArithmetic) {
		t.Errorf("a load: got %v", err)
	}
}

// randomRegisters has values of every size, and the special numbers of both formats.
func randomRegisters(random *rand.Rand, n int) []*Reg {
	special := []uint64{0, 1, 1 << 31, 1 << 63, 0x7F800000, 0xFFC00001, 0x3F800000, 0xCF000000, 0x7FF << 52, 0xFFF4 << 48}
	var all []*Reg
	for range n {
		r := new(Reg)
		for i := range r {
			r[i] = [...]uint64{random.Uint64(), random.Uint64() >> random.IntN(64), special[random.IntN(len(special))]}[random.IntN(3)]
		}
		all = append(all, r)
	}
	return all
}

func TestEachQuickFormIsItsGeneralFormAndKeepsToItsMask(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, quick := range quickForms {
		var op Op
		for _, operands := range []string{" d, a", " d, a, b", " d, a, b, c"} {
			if found, err := general(parse(t, name+operands)); err == nil {
				op = found
			}
		}
		for range 100 {
			mask := random.Uint32()
			r := randomRegisters(random, len(op.Types))
			before, want := *r[1], *r[1]
			op.Run(append([]*Reg{&want}, r[1:]...), mask)
			r[0] = r[1]
			quick(r, mask)
			for i := range want {
				if r[0][i] != want[i] || mask>>i&1 == 0 && want[i] != before[i] {
					t.Fatalf("%s of %#x in lane %d of %#x: got %#x, want %#x", name, before[i], i, mask, r[0][i], want[i])
				}
			}
		}
	}
}

func TestAFusedSumIsRoundedOnce(t *testing.T) {
	// The exact sum is just under a tie, and its nearest float64 is that tie.
	d, a, b, c := Reg{}, Reg{0x3F800001}, Reg{0x337FFFFE}, Reg{0x3F800001}
	fuseSingles([]*Reg{&d, &a, &b, &c}, 1)
	if d[0] != 0x3F800001 {
		t.Errorf("got %#x", d[0])
	}
}

func TestNoMixOfModifiersAndOperandsPanics(t *testing.T) {
	modifiers := strings.Fields(`pred b8 b16 b32 b64 b128 u8 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64 s16x2 texref
		rn rz rzi ftz sat relu approx full lo hi wide cc lt eq and add clamp l v2 finite`)
	operands := []string{"d, a", "d, a, b", "d, a, b, c", "d, a, b, c, 3", "d|c, a, b", "{d, c}, a", "d, {}", "{}, {a, b}", "d.b7, a.h3, b, c"}
	for opcode := range builders {
		random := rand.New(rand.NewPCG(1, uint64(len(opcode))))
		for range 500 {
			text := opcode
			for range 1 + random.IntN(3) {
				text += "." + modifiers[random.IntN(len(modifiers))]
			}
			op, err := Lookup(parse(t, text+" "+operands[random.IntN(len(operands))]))
			if err == nil {
				op.Run(randomRegisters(random, len(op.Types)), 1<<32-1)
			} else if !strings.Contains(err.Error(), text) {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
}

func BenchmarkWarp(b *testing.B) {
	for _, text := range []string{"add.s32 d, a, b", "fma.rn.f32 d, a, b, c", "min.u32 d, a, b", "fma.rn.f16x2 d, a, b, c"} {
		op, _ := Lookup(parse(b, text))
		r := []*Reg{new(Reg), new(Reg), new(Reg), new(Reg)}
		for i := range r[0] {
			r[1][i], r[2][i], r[3][i] = 0x3F9E3779, 0x40012345, 0x3E543210
		}
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				op.Run(r, 1<<32-1)
			}
		})
	}
}
