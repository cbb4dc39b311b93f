package inspect

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/twinbench/twinbench/internal/program/cudart"
	"github.com/twinbench/twinbench/internal/sim"
)

// isHostAddress reports whether a process could have an address.
func isHostAddress(address uint64) bool { return address >= 1<<22 && address < 1<<47 }

// nearby is how far from a pointer an access is taken to come from it.
const nearby = 1 << 32

// explainPointers names the arguments that an access outside all memory came from.
func (l *launch) explainPointers(findings []sim.Finding) {
	var strays []uint64
	for _, f := range findings {
		if f.Kind == sim.OutOfBounds && f.Memory.Space == "" {
			strays = append(strays, f.Address)
		}
	}
	if strays == nil {
		return
	}
	explained := false
	for arg, value := range l.Args {
		for at := 0; at+8 <= len(value.Bytes); at += 8 {
			name, t := l.argumentAt(arg, int64(at))
			address := binary.LittleEndian.Uint64(value.Bytes[at:])
			if t.IsPointer() && l.Memory.Resolve(address).In == nil {
				explained = l.explainPointer(cmp.Or(name, spellArgument(arg)), address, strays) || explained
			}
		}
	}
	if !explained && slices.ContainsFunc(strays, isHostAddress) {
		l.site.possibly("the kernel read a host pointer from memory, as when a struct or an array of pointers " +
			"is copied to the device without what they point to")
	}
}

// explainPointer blames an argument that is no device memory if a stray address is near it, and reports whether it did.
func (l *launch) explainPointer(name string, address uint64, strays []uint64) bool {
	isNear := func(stray uint64) bool {
		return stray-address+nearby < 2*nearby && isHostAddress(stray) == isHostAddress(address)
	}
	switch {
	case !slices.ContainsFunc(strays, isNear):
		return false
	case address == 0:
		l.site.cause("the launch passes a null pointer as %s", name)
	case isHostAddress(address):
		l.site.cause("the launch passes a host pointer as %s (%#x), where a kernel needs memory from cudaMalloc",
			name, address)
	default:
		l.site.cause("the launch passes %#x as %s, which points to no memory", address, name)
	}
	return true
}

// explainUnset says what the host did to fill the memory that a kernel found unwritten.
func (l *launch) explainUnset(findings []sim.Finding) {
	for _, f := range findings {
		b, known := l.bufferOf(f)
		if f.Kind != sim.Unwritten || !known || b.Made == nil {
			continue
		}
		h := l.historyOf(b.Allocation.Allocation)
		switch {
		case h.fill == nil:
			l.explainUnfilled(h, b)
		case h.fill.Error != cudart.Success:
			l.site.cause("%s should have filled %s, and failed", l.source.spellCall(h.fill), b.name)
		case ignoresPitch(h.fill.Copy, h.fill.Copy.To):
			l.site.possibly("%s %s", l.source.spellCall(h.fill), spellPitch(b))
		case h.filled.From == 0 && h.filled.To <= f.Lowest:
			l.site.possibly("%s is too short: it filled %d of the %d bytes of %s%s", l.source.spellCall(h.fill),
				h.filled.To, b.Size(), b.name, withoutSizeof(h.filled.To, b.Size(), b.stride))
		}
	}
}

// explainUnfilled looks for what should have written memory that the host never filled. A launch that has itself found
// the memory unwritten is no suspect.
func (l *launch) explainUnfilled(h *history, b buffer) {
	if h.finder == nil {
		h.finder, h.writer = l, h.earlier
	}
	switch refused := l.refusedLaunch(); {
	case h.writer != nil && h.writer.site != l.site:
		l.site.possibly("%s, should have written all of %s, which the host never filled", h.writer.site.Subject, b.name)
	case refused != nil:
		l.site.possibly("%s, should have written %s, and never ran; or a copy to it is missing",
			refused.site.Subject, b.name)
	default:
		l.site.possibly("a copy to %s is missing, or a cudaMemset: the host never filled it, and %s does not",
			b.name, b.Made.Name)
	}
}

// withoutSizeof returns a clause if so many bytes are really the number of the elements that are needed.
func withoutSizeof(bytes, needed, stride int64) string {
	if stride > 1 && bytes*stride == needed {
		return ", as if its size lacked a sizeof"
	}
	return ""
}
