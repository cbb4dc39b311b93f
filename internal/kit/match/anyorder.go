package match

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/twinbench/twinbench/workload"
)

// Pairing is how two buffers' elements pair off, in any order.
type Pairing struct {
	Result
	Extra   []int64 // the output's elements that found no partner, by index
	Missing []int64 // the expected ones that found none
}

// CompareAnyOrder pairs each written element of a whole output with an expected one that it matches.
//
// An output that may be partial need not have all that is expected, unless the expected elements tell
// which are written: by [Rule.WantUnwritten], or by an infinite slack for those that are not.
func (r Rule) CompareAnyOrder(want workload.Chunk, got []byte) Pairing {
	p := pairer{Rule: r, want: want, got: got, size: r.Type.PackedBytes()}
	lane := p.mostVariedLane()
	wanted := p.sorted(want.Data, lane, func(i int64) bool { return !p.unexpected(i) })
	given := p.sorted(got, lane, func(int64) bool { return true })
	marked := r.WantUnwritten != nil || p.anyUnexpected
	wanted, given = p.pairInOrder(wanted, given)
	if len(r.Type.Lanes) > 1 {
		wanted, given = p.pairNeighbours(wanted, given)
	}
	pairing := Pairing{Result: p.result, Extra: indices(given)}
	if r.Unwritten == nil || marked {
		pairing.Missing = indices(wanted)
	}
	if len(pairing.Extra)+len(pairing.Missing) > 0 {
		pairing.Differs, pairing.Wrong = true, true
	}
	return pairing
}

type pairer struct {
	Rule
	want          workload.Chunk
	got           []byte
	size          int64
	result        Result
	anyUnexpected bool
}

// item is an element, with the number that it is sorted by.
type item struct {
	key   float64
	index int64
}

func indices(items []item) []int64 {
	var all []int64
	for _, it := range items {
		all = append(all, it.index)
	}
	slices.Sort(all)
	return all
}

func (p *pairer) element(data []byte, i int64) []byte { return data[i*p.size:][:p.size] }

func (p *pairer) slack(i int64) []float32 {
	if p.want.Slack == nil {
		return nil
	}
	lanes := int64(len(p.Type.Lanes))
	return p.want.Slack[i*lanes:][:lanes]
}

// unexpected reports whether nothing is expected of an element.
func (p *pairer) unexpected(i int64) bool {
	slack := p.slack(i)
	if p.Parity || slack == nil || slices.ContainsFunc(slack, func(s float32) bool { return s <= math.MaxFloat32 }) {
		return false
	}
	p.anyUnexpected = true
	return true
}

// unwritten reports whether an element looks like either side's poison.
// It is then left out on both sides, since a value such as -1 cannot be told from that.
func (p *pairer) unwritten(element []byte) bool {
	isPoison := func(poison *byte) bool { return poison != nil && filled(element, *poison) }
	return isPoison(p.Unwritten) || isPoison(p.WantUnwritten)
}

// packedLane is a lane, with its place in a packed element.
type packedLane struct {
	kind   workload.Kind
	offset int64
}

// mostVariedLane returns the lane that tells a sample of the expected elements apart best.
func (p *pairer) mostVariedLane() packedLane {
	const sample = 256
	count := int64(len(p.want.Data)) / p.size
	best, most := packedLane{}, -1
	var offset int64
	for number, lane := range p.Type.Lanes {
		distinct := map[uint64]bool{}
		for i := int64(0); i < count; i += max(count/sample, 1) {
			if slack := p.slack(i); p.Parity || slack == nil || slack[number] <= math.MaxFloat32 {
				distinct[lane.Kind.Bits(p.element(p.want.Data, i)[offset:])] = true
			}
		}
		if len(distinct) > most {
			best, most = packedLane{kind: lane.Kind, offset: offset}, len(distinct)
		}
		offset += lane.Kind.Bytes()
	}
	return best
}

func (p *pairer) sorted(data []byte, lane packedLane, counts func(i int64) bool) []item {
	items := make([]item, 0, int64(len(data))/p.size)
	for i := range int64(cap(items)) {
		element := p.element(data, i)
		if counts(i) && !p.unwritten(element) {
			items = append(items, item{key: lane.kind.Value(element[lane.offset:]), index: i})
		}
	}
	slices.SortFunc(items, func(a, b item) int { return p.order(data, a, data, b) })
	return items
}

// order sorts by the key, and then by each lane.
func (p *pairer) order(aData []byte, a item, bData []byte, b item) int {
	if byKey := cmp.Compare(a.key, b.key); byKey != 0 {
		return byKey
	}
	x, y := p.element(aData, a.index), p.element(bData, b.index)
	if bytes.Equal(x, y) {
		return 0
	}
	var offset int64
	for _, lane := range p.Type.Lanes {
		if byLane := cmp.Compare(lane.Kind.Value(x[offset:]), lane.Kind.Value(y[offset:])); byLane != 0 {
			return byLane
		}
		offset += lane.Kind.Bytes()
	}
	return bytes.Compare(x, y)
}

// pair reports whether two elements match, and if so counts their error.
func (p *pairer) pair(wanted, given item) bool {
	want := workload.Chunk{Data: p.element(p.want.Data, wanted.index), Slack: p.slack(wanted.index)}
	result := p.Compare(want, p.element(p.got, given.index), nil)
	if !result.Wrong {
		p.result.Add(result)
	}
	return !result.Wrong
}

// pairInOrder walks two sorted lists together, and returns what is left of each.
func (p *pairer) pairInOrder(wanted, given []item) (wantedLeft, givenLeft []item) {
	for len(wanted) > 0 && len(given) > 0 {
		w, g := wanted[0], given[0]
		switch {
		case p.pair(w, g):
			wanted, given = wanted[1:], given[1:]
		case p.order(p.want.Data, w, p.got, g) < 0:
			wantedLeft = append(wantedLeft, w)
			wanted = wanted[1:]
		default:
			givenLeft = append(givenLeft, g)
			given = given[1:]
		}
	}
	return append(wantedLeft, wanted...), append(givenLeft, given...)
}

// pairNeighbours pairs the elements of several lanes that rounding has made trade places in the sorted lists.
func (p *pairer) pairNeighbours(wanted, given []item) (wantedLeft, givenLeft []item) {
	const reach, patience = 256, 1024
	taken := make([]bool, len(wanted))
	for _, g := range given {
		middle, _ := slices.BinarySearchFunc(wanted, g, func(w, g item) int { return cmp.Compare(w.key, g.key) })
		end := min(middle+reach, len(wanted))
		if len(givenLeft) > patience {
			end = 0 // the output is plainly wrong
		}
		k := max(middle-reach, 0)
		for k < end && (taken[k] || !p.pair(wanted[k], g)) {
			k++
		}
		if k < end {
			taken[k] = true
		} else {
			givenLeft = append(givenLeft, g)
		}
	}
	for k, w := range wanted {
		if !taken[k] {
			wantedLeft = append(wantedLeft, w)
		}
	}
	return wantedLeft, givenLeft
}
