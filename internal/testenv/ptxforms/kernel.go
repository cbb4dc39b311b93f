package ptxforms

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// Block is the number of threads in a block of the kernel.
const Block = 128

// Kernel returns the CUDA kernel "forms". It takes the [Cases] inputs of each form in turn, and room for the outputs.
// The blocks of row y run form y.
func Kernel(forms []*Form) string {
	var text strings.Builder
	fmt.Fprintf(&text, `typedef unsigned long long u64;
extern "C" __global__ void forms(const u64* in, u64* out) {
	__shared__ u64 slots[%d];
	u64 i = blockIdx.y * %d + blockIdx.x * blockDim.x + threadIdx.x, d = 0, e = 0;
	u64 global = __cvta_generic_to_global(out + 2*i), shared = __cvta_generic_to_shared(slots + threadIdx.x);
	in += 4*i;
	switch (blockIdx.y) {
`, Block, Cases)
	for i, f := range forms {
		fmt.Fprintf(&text, `	case %d: asm volatile("{ %s }" : "+l"(d), "+l"(e)
		: "l"(in[0]), "l"(in[1]), "l"(in[2]), "l"(in[3]), "l"(global), "l"(shared) : "memory"); break;
`, i, f.assembly())
	}
	text.WriteString("\t}\n\tout[2*i] = d;\n\tout[2*i + 1] = e;\n}\n")
	return text.String()
}

// assembly returns the instruction between those that fill its sources from %2 on, and move its results to %0 and %1.
func (f *Form) assembly() string {
	var before, after []string
	for i, name := range f.names {
		if name == "" {
			continue
		}
		t := f.op.Types[i]
		bits := max(t.Bits(), 16)
		declaration := fmt.Sprintf(".reg .b%d %s", bits, name)
		fill := fmt.Sprintf("cvt.u%d.u64 %s, %%%d", bits, name, 2+strings.Index(sourceNames, name))
		move := fmt.Sprintf("cvt.u64.u%d %%%d, %s", t.Bits(), i, name)
		if t == ptx.Pred {
			declaration = ".reg .pred " + name
			fill = fmt.Sprintf("and.b64 t, %%%d, 1; setp.ne.b64 %s, t, 0", 2+strings.Index(sourceNames, name), name)
			move = fmt.Sprintf("selp.u64 %%%d, 1, 0, %s", i, name)
		}
		before = append(before, declaration)
		if strings.Contains(resultNames+widened, name) {
			after = append(after, move)
		} else {
			before = append(before, fill)
		}
	}
	return ".reg .b64 t; " + strings.Join(before, "; ") + "; " + f.core() + "; " + strings.Join(after, "; ") + ";"
}

func (f *Form) core() string {
	switch {
	case f.op.Carry:
		return "and.b64 t, %5, 1; add.cc.u64 t, t, -1; " + f.Text + "; addc.u64 %1, 0, 0"
	case !f.atomic():
		return f.Text
	}
	space := f.Instruction.Space()
	address, sources := "[%6]", "b"
	if space == ptx.Shared {
		address = "[%7]"
	}
	if f.Instruction.Has("cas") {
		sources = "b, c"
	}
	access := fmt.Sprintf("volatile.%s.b%d", space, f.op.Types[0].Bits())
	// b passes through memory, because the assembler takes the upper half of a pair from the wrong word of %3.
	const format = "st.%[1]s %[2]s, b; ld.%[1]s b, %[2]s; st.%[1]s %[2]s, a; %[3]s d, %[2]s, %[4]s; ld.%[1]s d, %[2]s"
	return fmt.Sprintf(format, access, address, f.Text, sources)
}
