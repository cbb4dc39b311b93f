package t1

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

// putElement stores a value in each lane of a packed element.
func (a *argument) putElement(to []byte, v python.Value) error {
	if a.opaque && python.Truth(v) {
		return errors.New("a custom type, whose fields are not known, can only be 0")
	}
	kind := a.typ.Lanes[0].Kind
	for lane := range slices.Chunk(to, int(kind.Bytes())) {
		if err := put(lane, kind, v); err != nil {
			return err
		}
	}
	return nil
}

// put stores a value as a kind of number. A fraction is cut off, and what does not fit is refused.
func put(to []byte, kind workload.Kind, v python.Value) error {
	x, isNumber := python.Real(v)
	if !isNumber {
		return fmt.Errorf("%s is not a number", python.Text(v))
	}
	if kind.Real() {
		kind.PutReal(to, x)
		return nil
	}
	bits, fits := wholeBits(v, kind)
	for i := range to {
		to[i] = byte(bits >> (8 * i))
	}
	if !fits || kind.Bits(to) != bits {
		return fmt.Errorf("%s does not fit in %s", python.Text(v), kind)
	}
	return nil
}

// wholeBits returns a number's whole part, and whether 64 bits of a kind's signedness hold it.
func wholeBits(v python.Value, kind workload.Kind) (uint64, bool) {
	if x, isReal := v.(float64); isReal {
		v = math.Trunc(x)
	}
	if n, isWide := v.(*big.Int); isWide {
		return n.Uint64(), n.IsUint64() && kind.Unsigned()
	}
	n, fits := python.Whole(v)
	return uint64(n), fits && (n >= 0 || !kind.Unsigned())
}
