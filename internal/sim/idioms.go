package sim

import (
	"path"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// guessesIn returns the loads whose value is what a compare-and-swap expects, as the first one before a loop of them
// is. A stale value only costs another round, so such a load does not race with atomics.
func (d *decoder) guessesIn() map[int]bool {
	var expected []ptx.Operand
	for _, in := range d.f.source.Body {
		if in.Opcode == "atom" && in.Has("cas") && len(in.Operands) == 4 {
			expected = append(expected, in.Operands[2])
		}
	}
	return d.f.values.Copied(expected...)
}

// isGroupsOwn reports whether the instruction is one by which cooperative groups exchange values between warps.
// All the lanes of a warp store there at once, which the toolkit knows that its cards allow.
func (d *decoder) isGroupsOwn() bool {
	if d.in.Source == nil || d.places.users(d.in.Source.File) {
		return false
	}
	file := slashed(d.in.Source.File)
	exchanges := []string{"cooperative_groups.h", "reduce.h", "scan.h", "invoke.h"}
	return strings.Contains(file, "cooperative_groups") && slices.Contains(exchanges, path.Base(file))
}

// neighbourhood is how far from a load another one of the same struct is looked for.
const neighbourhood = 16

// hasNeighbour reports whether a load nearby has the same base and another type, as a struct's fields have.
func (d *decoder) hasNeighbour() bool {
	body, address := d.f.source.Body, d.operand(1)
	same := func(a, b ptx.Operand) bool {
		return a.Kind == b.Kind && a.Register == b.Register && a.Variable == b.Variable
	}
	nearby := body[max(0, d.index-neighbourhood):min(len(body), d.index+neighbourhood)]
	return slices.ContainsFunc(nearby, func(other ptx.Instruction) bool {
		return other.Opcode == "ld" && len(other.Operands) == 2 && !slices.Equal(other.Modifiers, d.in.Modifiers) &&
			slices.EqualFunc(other.Operands[1].Elements, address.Elements, same)
	})
}
