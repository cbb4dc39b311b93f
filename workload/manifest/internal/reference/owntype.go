package reference

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
)

// cNames spells each kind in C. That of a narrow kind holds only its bits.
var cNames = map[workload.Kind]string{
	workload.Char: "char", workload.UChar: "unsigned char",
	workload.Short: "short", workload.UShort: "unsigned short",
	workload.Int: "int", workload.UInt: "unsigned",
	workload.Long: "long", workload.ULong: "unsigned long",
	workload.Float: "float", workload.Double: "double",
	workload.Half: "unsigned short", workload.BFloat16: "unsigned short",
}

// widened returns a type with floats for its narrow numbers, which not every compiler can calculate with.
func widened(t workload.Type) workload.Type {
	return lanes.WithKinds(t, func(kind workload.Kind) workload.Kind {
		if kind.Narrow() {
			return workload.Float
		}
		return kind
	})
}

// ownType returns a number or a struct of C that has a type's lanes, and its layout.
func ownType(t workload.Type) (spelling string, layout workload.Type) {
	layout = workload.Type{Name: t.Name, Lanes: slices.Clone(t.Lanes)}
	spelling, layout.Stride, _ = place(lanes.Tree(layout))
	return spelling, layout
}

// place spells a part's type, and sets the offsets of its lanes within it.
func place(p *lanes.Part) (spelling string, size, alignment int64) {
	if p.Parts == nil {
		kind := p.Lanes[0].Kind
		p.Lanes[0].Offset = 0
		return cNames[kind], kind.Bytes(), kind.Bytes()
	}
	var members, last string
	for _, inner := range p.Parts {
		member, memberSize, memberAlignment := place(inner)
		size = roundUp(size, memberAlignment)
		for i := range inner.Lanes {
			inner.Lanes[i].Offset += size
		}
		size += memberSize
		alignment = max(alignment, memberAlignment)
		last = member
		if !p.IsArray() {
			members += member + " " + inner.Step + "; "
		}
	}
	if p.IsArray() {
		return fmt.Sprintf("__typeof__(%s[%d])", last, len(p.Parts)), size, alignment
	}
	return "struct { " + members + "}", roundUp(size, alignment), alignment
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }
