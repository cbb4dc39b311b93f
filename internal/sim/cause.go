package sim

import (
	"fmt"
	"math"
	"strconv"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/flow"
)

// spoiler watches an instruction that an address is computed by.
type spoiler struct {
	kind Kind

	// test returns the lanes whose result is spoilt.
	test func(sources []*reg) uint32

	// results returns a lane's exact result, and what became of it.
	results func(a, b, c uint64) (exact, got float64)
}

// spoilage has the sources of the last time that an instruction spoilt each lane's result.
type spoilage struct {
	mask    uint32
	place   placeID
	sources [lanes][3]uint64
}

// spoiler returns the watcher of the instruction, or nil if it needs none. A toolkit's own code needs none.
func (d *decoder) spoiler(role flow.Role) *spoiler {
	types := d.in.Types()
	if len(types) == 0 || d.in.Source != nil && !d.places.users(d.in.Source.File) {
		return nil
	}
	result, source := types[0], types[len(types)-1]
	switch {
	case d.in.Opcode == "cvt" && result == ptx.F32 && !source.Float() && source.Bits() >= 32:
		return losingBits(func(a, _, _ uint64) float64 { return whole(a, source) })
	case result == ptx.F32 && floatSteps[d.in.Opcode] != nil:
		step := floatSteps[d.in.Opcode]
		return losingBits(func(a, b, c uint64) float64 { return step(wholeFloat(a), wholeFloat(b), wholeFloat(c)) })
	case role == flow.Whole || result.Bits() != 32 || result.Float():
		return nil
	case d.in.Opcode == "cvt" && source.Bits() == 64 && !source.Float():
		return overflowing(role, narrowing)
	case d.choice("hi", "wide", "cc", "sat") == "" && integerSteps[d.in.Opcode] != 0:
		return overflowing(role, integerSteps[d.in.Opcode])
	}
	return nil
}

var floatSteps = map[string]func(a, b, c float64) float64{
	"add": func(a, b, _ float64) float64 { return a + b },
	"sub": func(a, b, _ float64) float64 { return a - b },
	"mul": func(a, b, _ float64) float64 { return a * b },
	"fma": math.FMA,
}

func whole(bits uint64, t ptx.Type) float64 {
	spare := 64 - t.Bits()
	if t.Signed() {
		return float64(int64(bits<<spare) >> spare)
	}
	return float64(bits << spare >> spare)
}

// wholeFloat returns a float32 if it is a whole number, and else NaN: to round a fraction is no mistake.
func wholeFloat(bits uint64) float64 {
	x := float64(math.Float32frombits(uint32(bits)))
	if x != math.Trunc(x) {
		return math.NaN()
	}
	return x
}

func losingBits(exactly func(a, b, c uint64) float64) *spoiler {
	s := &spoiler{kind: LostBits}
	s.results = func(a, b, c uint64) (float64, float64) {
		exact := exactly(a, b, c)
		return exact, float64(float32(exact))
	}
	s.test = func(sources []*reg) uint32 {
		a, b, c := threeOf(sources)
		var spoilt uint32
		for lane := range a {
			if exact, got := s.results(a[lane], b[lane], c[lane]); exact < got || exact > got {
				spoilt |= 1 << lane
			}
		}
		return spoilt
	}
	return s
}

func threeOf(sources []*reg) (a, b, c *reg) {
	last := len(sources) - 1
	return sources[0], sources[min(1, last)], sources[min(2, last)]
}

type integerStep uint8

const (
	adding integerStep = iota + 1
	subtracting
	multiplying
	multiplyingAndAdding
	shifting
	narrowing
)

var integerSteps = map[string]integerStep{
	"add": adding, "sub": subtracting, "mul": multiplying, "mad": multiplyingAndAdding, "shl": shifting,
}

func (step integerStep) exactly(a, b, c uint64) int64 {
	x, y := int64(int32(a)), int64(int32(b))
	switch step {
	case adding:
		return x + y
	case subtracting:
		return x - y
	case multiplying:
		return x * y
	case multiplyingAndAdding:
		return x*y + int64(int32(c))
	case shifting:
		return x << min(uint32(b), 32)
	}
	return int64(a)
}

// overflowing watches a step of 32 bits. PTX does not say whether its sources are signed, so they are taken to be,
// and an unsigned result is allowed to be negative.
func overflowing(role flow.Role, step integerStep) *spoiler {
	room, t := uint64(1<<32), ptx.S32
	if role == flow.Unsigned {
		room, t = 3<<31, ptx.U32
	}
	s := &spoiler{kind: Overflow}
	s.results = func(a, b, c uint64) (float64, float64) {
		exact := step.exactly(a, b, c)
		return float64(exact), whole(uint64(exact), t)
	}
	s.test = func(sources []*reg) uint32 {
		a, b, c := threeOf(sources)
		var spoilt uint32
		for lane := range a {
			if uint64(step.exactly(a[lane], b[lane], c[lane])-math.MinInt32) >= room {
				spoilt |= 1 << lane
			}
		}
		return spoilt
	}
	return s
}

// watchIndex notes the lanes whose result an instruction is about to spoil.
func (w *warp) watchIndex(in *instruction, r []*reg, mask uint32) {
	sources := r[in.results:]
	spoilt := in.spoils.test(sources) & mask
	if spoilt == 0 {
		return
	}
	s := w.spoilt[in]
	isNew := s == nil
	if isNew {
		s = &spoilage{place: w.block.run.kernel.placeOf(w.now.frame, in)}
		if w.spoilt == nil {
			w.spoilt = map[*instruction]*spoilage{}
		}
		w.spoilt[in] = s
	}
	s.mask |= spoilt
	a, b, c := threeOf(sources)
	for lane := range each(spoilt) {
		s.sources[lane] = [3]uint64{a[lane], b[lane], c[lane]}
	}
	if isNew {
		w.block.suspect(w.cause(in, firstOf(spoilt)))
	}
}

func (w *warp) cause(in *instruction, lane int) Cause {
	s, b := w.spoilt[in], w.block
	exact, got := in.spoils.results(s.sources[lane][0], s.sources[lane][1], s.sources[lane][2])
	detail := fmt.Sprintf("%s became %s", strconv.FormatFloat(exact, 'f', 0, 64), strconv.FormatFloat(got, 'f', 0, 64))
	return Cause{Kind: in.spoils.kind, At: b.run.site(s.place, b.index, w.thread(lane), ""), Detail: detail}
}

// causeOf returns the first instruction that spoilt something that a lane's address is computed from, or nil.
func (w *warp) causeOf(in *instruction, lane int) *Cause {
	if len(w.spoilt) == 0 {
		return nil
	}
	f, cache := w.now.frame, w.block.worker.feeders
	feeders, known := cache[in]
	if !known {
		indices := f.values.Feeders(in.base)
		for i := range f.body {
			if _, feeds := indices[f.body[i].index]; feeds && f.body[i].spoils != nil {
				feeders = append(feeders, &f.body[i])
			}
		}
		cache[in] = feeders
	}
	for _, feeder := range feeders {
		if s := w.spoilt[feeder]; s != nil && s.mask>>lane&1 != 0 {
			cause := w.cause(feeder, lane)
			return &cause
		}
	}
	return nil
}
