package sim_test

import (
	"fmt"
	"testing"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim"
)

// Each form is fused where the machine code of ptxas 12.9 for sm_90 has it fused.
func TestProductsAreFusedAsPtxasFusesThem(t *testing.T) {
	// a*a is r + e exactly, and r when it is rounded. t and u are both that product.
	const e = 1.0 / (1 << 24)
	const frame = `.version 8.0
.target sm_70
.address_size 64
.entry k(.param .u64 out) {
	.reg .f32 a, r, t, u, x, y; .reg .b64 p; .reg .pred q;
	ld.param.u64 p, [out]; mov.f32 a, 0f3F800800; mov.f32 r, 0f3F801000; mov.f32 y, 0f00000000;
	mul.f32 t, a, a; mul.f32 u, a, a;
	%s
	st.global.v2.f32 [p], {x, y};
}`
	for code, want := range map[string][2]float32{
		"sub.f32 x, t, r;":                                           {e, 0},
		"sub.f32 x, r, t;":                                           {-e, 0},
		"add.f32 x, t, 0fBF801000;":                                  {e, 0},
		"sub.f32 x, t, 0f3F801000;":                                  {e, 0},
		".reg .f32 n; neg.f32 n, t; add.f32 x, r, n;":                {-e, 0},
		"sub.f32 x, t, u;":                                           {e, 0},
		"sub.f32 x, u, t;":                                           {e, 0},
		"sub.f32 x, t, r; sub.f32 y, r, t;":                          {e, -e},
		"sub.f32 x, t, u; sub.f32 y, t, r;":                          {-e, 0},
		"sub.f32 x, t, r; st.global.f32 [p+8], t;":                   {0, 0},
		"sub.rn.f32 x, t, r;":                                        {0, 0},
		"sub.ftz.f32 x, t, r;":                                       {0, 0},
		"again: sub.f32 x, t, r; setp.gt.f32 q, x, r; @q bra again;": {0, 0},
	} {
		b := newBench(t, must(ptx.Parse(fmt.Sprintf(frame, code))))
		b.run(t, "k", sim.Launch{Args: args(b.b)})
		if got := [2]float32(contents[float32](b.b)); got != want {
			t.Errorf("%s gives %v, want %v", code, got, want)
		}
	}
}
