package match

import (
	"cmp"

	"github.com/twinbench/twinbench/workload"
)

// MayPairOff is false if [Rule.CompareAnyOrder] is sure to find an output wrong. It sorts nothing:
// where every number needs a partner, the least of both sides must match, and so must the greatest.
func (r Rule) MayPairOff(want workload.Chunk, got []byte) bool {
	plain := len(r.Type.Lanes) == 1 && r.Unwritten == nil && r.WantUnwritten == nil && want.Slack == nil
	if !plain || len(got) == 0 {
		return true
	}
	kind := r.Type.Lanes[0].Kind
	if !kind.Real() && kind.Bytes() == 8 { // which a float64 cannot put in order
		return true
	}
	p := pairer{Rule: r, want: want, got: got, size: kind.Bytes()}
	leastWanted, greatestWanted := p.extremes(want.Data, kind)
	least, greatest := p.extremes(got, kind)
	return p.pair(leastWanted, least) && p.pair(greatestWanted, greatest)
}

func (p *pairer) extremes(data []byte, kind workload.Kind) (least, greatest item) {
	least = item{key: kind.Value(data)}
	greatest = least
	for i := range int64(len(data)) / p.size {
		it := item{key: kind.Value(p.element(data, i)), index: i}
		if cmp.Less(it.key, least.key) {
			least = it
		} else if cmp.Less(greatest.key, it.key) {
			greatest = it
		}
	}
	return least, greatest
}
