package match

import (
	"math"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
)

// Scale is how large the expected numbers of a buffer are. A kernel that uses another formula
// than the reference errs by a share of the values around it, even where its own result is tiny.
//
// Each lane has a scale of its own, and so has each population in a lane: values that stand
// apart from the larger ones, as a density does beside a pressure. Sentinels set none.
type Scale struct {
	allowances [][]float64 // by lane and binade; that of zeros is the first
}

// A binade is the numbers that share an exponent.
const binades = 1 << 11

func binadeOf(x float64) int { return int(math.Float64bits(x)>>52) % binades }

// Allowance returns the error that the scale grants a lane whose expected value is given.
func (s *Scale) Allowance(lane int, want float64) float64 { return s.allowances[lane][binadeOf(want)] }

// bin is the numbers of one binade.
type bin struct {
	count, negative int64
	least, most     float64 // in size
}

// histogram has a bin for each binade. It leaves out zeros, and what is not finite.
type histogram []bin

// Census counts a buffer's expected numbers by their sizes.
type Census struct {
	typ    workload.Type
	lanes  []histogram
	owners []int // for each lane, the one whose histogram it shares, which is mostly itself
}

// manyLanes is the number above which the elements of an array field share a histogram, to save memory.
const manyLanes = 256

// NewCensus returns an empty census.
func NewCensus(t workload.Type) *Census {
	c := &Census{typ: t}
	owners := map[string]int{}
	for i, lane := range t.Lanes {
		field := strings.Join(slices.DeleteFunc(lanes.Steps(lane.Name), lanes.IsIndex), ".")
		owner, shared := owners[field]
		if shared && len(t.Lanes) > manyLanes {
			c.lanes = append(c.lanes, c.lanes[owner])
		} else {
			owner, owners[field] = i, i
			c.lanes = append(c.lanes, make(histogram, binades))
		}
		c.owners = append(c.owners, owner)
	}
	return c
}

// Add counts packed elements.
func (c *Census) Add(data []byte) {
	for len(data) > 0 {
		for i, lane := range c.typ.Lanes {
			if lane.Kind.Real() {
				c.lanes[i].add(lane.Kind.Value(data))
			}
			data = data[lane.Kind.Bytes():]
		}
	}
}

func (h histogram) add(x float64) {
	at := binadeOf(x)
	if at == 0 || at == binades-1 {
		return
	}
	b, size := &h[at], math.Abs(x)
	if b.count == 0 || size < b.least {
		b.least = size
	}
	if size > b.most {
		b.most = size
	}
	b.count++
	if x < 0 {
		b.negative++
	}
}

func (h histogram) total() (count, negative int64) {
	for _, b := range h {
		count += b.count
		negative += b.negative
	}
	return count, negative
}

// typical returns the top of the binade that holds the upper quartile, or 0 if there is no number.
func (h histogram) typical() float64 {
	count, _ := h.total()
	var below int64
	for _, b := range h {
		below += b.count
		if below > (count-1)*3/4 && b.count > 0 {
			return b.most
		}
	}
	return 0
}

// takeSentinels removes the values that repeat far above all others, and returns them, the largest first.
func (h histogram) takeSentinels() []float64 {
	const repeats, gap, absurd = 4, 3, 1 << 29
	var sentinels []float64
	for at := binades - 1; at > gap; at-- {
		b := h[at]
		if b.count == 0 {
			continue
		}
		neighbours, _ := h[at-gap : at].total()
		if b.least != b.most || neighbours > 0 || (b.count < repeats && b.most < absurd) {
			break
		}
		sentinels = append(sentinels, b.most)
		h[at] = bin{}
	}
	return sentinels
}

// valleys returns where the histogram splits into populations, from the top: each is the binade above one.
// A population starts where the numbers, having thinned out, become many again.
func (h histogram) valleys() []int {
	const window, fewest, contrast = 3, 16, 8
	tops := []int{binades}
	var peak, trough int64
	for top := binades; top >= window; top-- {
		count, _ := h[top-window : top].total()
		thinned := peak > 0 && contrast*trough <= peak
		switch {
		case thinned && count >= fewest && count > contrast*trough:
			tops = append(tops, top)
			peak, trough = count, count
		case count > peak:
			peak, trough = count, count
		default:
			trough = min(trough, count)
		}
	}
	return tops
}

// surroundings is the larger values whose rounding errors may reach a population.
type surroundings struct {
	lane   float64 // in its own lane
	buffer float64 // in any lane
	mixes  bool    // the lanes are a vector's, which formulas mix
}

// modest is the largest repeated value that is taken for a result, such as a saturated 1 or 255, and not for a mark.
const modest = 256

// Scale returns the scale of the numbers counted, for a tolerance. The census is spent.
func (c *Census) Scale(tolerance workload.Tolerance) *Scale {
	pooled := make(histogram, binades)
	sentinels := make([][]float64, len(c.lanes))
	for i, h := range c.lanes {
		if c.owners[i] != i {
			continue
		}
		sentinels[i] = h.takeSentinels()
		for at, b := range h {
			pooled[at].count += b.count
			pooled[at].most = max(pooled[at].most, b.most)
		}
	}
	whole := max(pooled.typical(), largestBelow(modest, slices.Concat(sentinels...)))
	scale := new(Scale)
	for i, h := range c.lanes {
		if owner := c.owners[i]; owner != i {
			scale.allowances = append(scale.allowances, scale.allowances[owner])
			continue
		}
		tolerance := tolerance.For(c.typ.Lanes[i].Kind)
		around := surroundings{
			lane:   max(h.typical(), largestBelow(modest, sentinels[i])),
			buffer: whole,
			mixes:  strings.Contains("xyzw", c.typ.Lanes[i].Name),
		}
		allowances := make([]float64, binades)
		tops := append(h.valleys(), 0)
		for k, top := range tops[:len(tops)-1] {
			allowance := around.allowance(h[tops[k+1]:top], tolerance)
			for at := tops[k+1]; at < top; at++ {
				allowances[at] = allowance
			}
		}
		// A zero has no size of its own. It takes the lane's, else the buffer's, else 1.
		allowances[0] = around.allowance(h, tolerance)
		if allowances[0] == 0 {
			allowances[0] = tolerance.Typical * firstPositive(largestBelow(1<<16, sentinels[i]), whole, 1)
		}
		scale.allowances = append(scale.allowances, allowances)
	}
	return scale
}

// allowance returns the error that is granted to a population.
func (around surroundings) allowance(population histogram, tolerance workload.Tolerance) float64 {
	// As shares of the tolerance of the larger values: about 4 and 16 of their roundings.
	const noiseShare, spillShare = 1.0 / 40, 1.0 / 10
	share, size := tolerance.Typical, population.typical()
	if tolerance.Apart || size == 0 {
		return share * size
	}
	count, negative := population.total()
	bothSigns := min(negative, count-negative) >= count/8
	switch {
	case size <= noiseShare*share*around.lane: // it is the reference's own rounding error
		return share * around.lane
	case size <= noiseShare*share*around.buffer && bothSigns:
		return share * around.buffer
	}
	larger := around.lane
	if around.mixes {
		larger = max(larger, around.buffer)
	}
	// The errors of larger values may spill over, but must leave these their first digits.
	return max(share*size, min(spillShare*share*larger, size/64))
}

func largestBelow(limit float64, values []float64) float64 {
	var largest float64
	for _, v := range values {
		if v <= limit {
			largest = max(largest, v)
		}
	}
	return largest
}

func firstPositive(values ...float64) float64 {
	return values[slices.IndexFunc(values, func(v float64) bool { return v > 0 })]
}
