package verify

import (
	"hash/maphash"
	"slices"

	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/workload"
)

// sortable is the most elements that are sorted only to see whether a failure is one of order.
const sortable = 1 << 24

// pairOff compares a buffer with a reference in any order.
func pairOff(b *load.Buffer, rule match.Rule, ref *reference) (match.Pairing, error) {
	want, got, err := bothWhole(b, ref)
	if err != nil {
		return match.Pairing{}, err
	}
	return rule.CompareAnyOrder(want, got), nil
}

func bothWhole(b *load.Buffer, ref *reference) (want workload.Chunk, got []byte, err error) {
	want, err = ref.whole(b.Buffer)
	if err == nil {
		got, err = b.Snapshot()
	}
	return want, got, err
}

// onlyOrderDiffers reports whether an output that differs from a reference has the same elements.
func onlyOrderDiffers(b *load.Buffer, rule match.Rule, ref *reference) (bool, error) {
	if b.AnyOrder || b.Count > sortable {
		return false, nil
	}
	want, got, err := bothWhole(b, ref)
	if err != nil {
		return false, err
	}
	return rule.MayPairOff(want, got) && !rule.CompareAnyOrder(want, got).Wrong, nil
}

// describeUnpaired returns the elements that found no partner: the output's own
// or, where it only lacks some, the reference's. The first of each is spelt out.
func describeUnpaired(b *load.Buffer, pairing match.Pairing, ref *reference) (observation.Elements, error) {
	elements := observation.Elements{Buffer: b.Name, Length: b.Count, AnyOrder: true}
	unpaired := pairing.Extra
	if len(unpaired) == 0 {
		unpaired = pairing.Missing
		elements.Actual = "nothing"
	}
	if len(unpaired) == 0 {
		return elements, nil
	}
	elements.Count = int64(len(unpaired))
	elements.First, elements.Last = unpaired[0], unpaired[len(unpaired)-1]
	if len(pairing.Extra) > 0 {
		got := workload.Chunk{First: pairing.Extra[0], Data: make([]byte, b.Type.PackedBytes())}
		if err := b.Read(got); err != nil {
			return elements, err
		}
		elements.Actual = formatElement(b.Type, got.Data)
	}
	if len(pairing.Missing) > 0 {
		want := workload.Chunk{First: pairing.Missing[0], Data: make([]byte, b.Type.PackedBytes())}
		if err := ref.get(&want); err != nil {
			return elements, err
		}
		elements.Expected = formatElement(b.Type, want.Data)
	}
	return elements, nil
}

var hashSeed = maphash.MakeSeed()

// hashAnyOrder returns a hash of a buffer's elements that their order does not change. It holds within this process.
func hashAnyOrder(b *load.Buffer) (uint64, error) {
	var hash uint64
	err := b.Scan(func(c workload.Chunk) error {
		for element := range slices.Chunk(c.Data, int(b.Type.PackedBytes())) {
			hash += maphash.Bytes(hashSeed, element)
		}
		return nil
	})
	return hash, err
}
