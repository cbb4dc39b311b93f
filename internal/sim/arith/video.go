package arith

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

type videoOperation func(a, b int64) int64

var videoOperations = map[string]videoOperation{
	"add":     func(a, b int64) int64 { return a + b },
	"sub":     func(a, b int64) int64 { return a - b },
	"absdiff": func(a, b int64) int64 { return max(a-b, b-a) },
	"min":     func(a, b int64) int64 { return min(a, b) },
	"max":     func(a, b int64) int64 { return max(a, b) },
	"avrg":    func(a, b int64) int64 { return (a + b + int64(truth(a+b >= 0))) >> 1 },
}

// videoForm is what the video instructions have in common.
type videoForm struct {
	operation                        videoOperation // nil if it is not supported
	resultSigned, aSigned, bSigned   bool
	saturates                        bool
	resultSelector, aSelect, bSelect string
}

func (f *form) videoForm(name string) videoForm {
	v := videoForm{operation: videoOperations[name]}
	switch name {
	case "set":
		if wanted := f.comparison(); wanted != 0 {
			v.operation = func(a, b int64) int64 { return int64(truth(relate(a, b)&wanted != 0)) }
		}
	case "shl", "shr":
		v.operation = videoShift(name == "shl", f.limiter())
	}
	if name != "set" {
		v.resultSigned = f.nextType().Signed()
		v.saturates = f.take("sat")
	}
	v.aSigned, v.bSigned = f.nextType().Signed(), f.nextType().Signed()
	if len(f.Operands) < 3 {
		return videoForm{}
	}
	v.resultSelector, v.aSelect, v.bSelect = f.Operands[0].Selector, f.Operands[1].Selector, f.Operands[2].Selector
	return v
}

func videoShift(left bool, limit func(uint64) int) videoOperation {
	switch {
	case limit == nil:
		return nil
	case left: // the card keeps 34 bits
		return func(a, b int64) int64 { return integer{bits: 34, signed: true}.value(uint64(a << limit(uint64(b)))) }
	}
	return func(a, b int64) int64 { return a >> limit(uint64(b)) }
}

// part is some bits of a register, read as an integer.
type part struct {
	integer
	shift int
}

func (p part) of(a uint64) int64 { return p.value(a >> p.shift) }

// into replaces the part in a register.
func (p part) into(register, value uint64) uint64 {
	field := ones(p.bits) << p.shift
	return register&^field | value<<p.shift&field
}

var selector = regexp.MustCompile(`^(b[0-7]{1,4}|h[0-3]{1,2})$`)

// partsOf reads a selector such as "b3210", lowest part first. With none, the part is the whole register.
func partsOf(text string, signed bool) []part {
	if text == "" {
		return []part{{integer: integer{bits: 32, signed: signed}}}
	}
	if !selector.MatchString(text) {
		return nil
	}
	n := integer{bits: 8, signed: signed}
	if text[0] == 'h' {
		n.bits = 16
	}
	var parts []part
	for i := len(text) - 1; i > 0; i-- {
		parts = append(parts, part{integer: n, shift: int(text[i]-'0') * n.bits})
	}
	return parts
}

func (v videoForm) result(a, b int64, to part) int64 {
	if v.saturates {
		return int64(to.clamp(v.operation(a, b)))
	}
	return v.operation(a, b)
}

func video(f *form) plan {
	v := f.videoForm(f.Opcode[1:])
	to, x, y := partsOf(v.resultSelector, v.resultSigned), partsOf(v.aSelect, v.aSigned), partsOf(v.bSelect, v.bSigned)
	if v.operation == nil || len(to) != 1 || len(x) != 1 || len(y) != 1 {
		return plan{}
	}
	// For these the H100 does not do what PTX defines.
	overflows := f.Opcode == "vadd" || f.Opcode == "vsub" || f.Opcode == "vshl"
	compares := f.Has("min") || f.Has("max")
	if v.resultSelector != "" || overflows && compares || f.Opcode == "vadd" && v.saturates && !v.resultSigned {
		return plan{}
	}
	second := videoOperations[f.choose("add", "min", "max")]
	last := integer{bits: 32, signed: v.resultSigned}
	p := uniform(func(a, b, c uint64) uint64 {
		result := v.result(x[0].of(a), y[0].of(b), to[0])
		if second != nil {
			return uint64(second(result, last.value(c)))
		}
		return uint64(result)
	}, ptx.B32, min(len(f.Operands)-1, 3))
	p.selects = true
	return p
}

func packedVideo(f *form) plan {
	v := f.videoForm(strings.TrimRight(f.Opcode[1:], "24"))
	lower, upper := "b3210", "b7654"
	if strings.HasSuffix(f.Opcode, "2") {
		lower, upper = "h10", "h32"
	}
	lanes := len(lower) - 1
	to := partsOf(cmp.Or(v.resultSelector, lower), v.resultSigned)
	x, y := partsOf(cmp.Or(v.aSelect, lower), v.aSigned), partsOf(cmp.Or(v.bSelect, upper), v.bSigned)
	if v.operation == nil || to == nil || len(x) != lanes || len(y) != lanes {
		return plan{}
	}
	sums := f.take("add")
	p := uniform(func(a, b, c uint64) uint64 {
		both := joined(a, b)
		for _, written := range to {
			lane := written.shift / written.bits % lanes
			result := uint64(v.result(x[lane].of(both), y[lane].of(both), written))
			if sums {
				c += result
			} else {
				c = written.into(c, result)
			}
		}
		return c
	}, ptx.B32, 3)
	p.selects = true
	return p
}
