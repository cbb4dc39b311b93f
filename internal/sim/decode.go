package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/flow"
)

// decoder turns a function of PTX into instructions that are ready to run. It keeps its first error.
type decoder struct {
	*Kernel
	f         *function
	registers flow.Registers
	feeders   map[int]flow.Role
	guesses   map[int]bool

	earlyLoads map[int][]earlyLoad // by the instruction that chooses

	block *flow.Block
	in    *ptx.Instruction
	index int // of in
	place Place
	err   error

	named       map[string]int // the slots of special registers and the like
	temporaries int            // that this instruction has taken
	jumps       []*int         // targets that are still indices in the PTX's body
	branches    []int          // the instructions whose target is
	placed      []Place        // by index in the PTX's body
}

func decode(k *Kernel, f *function) error {
	f.source = flow.Contract(f.source)
	layout := flow.Layout(f.source)
	f.values = flow.Trace(f.source)
	d := &decoder{Kernel: k, f: f, registers: flow.Allocate(f.source, layout), named: map[string]int{}}
	d.place = Place{Line: f.source.Line}
	d.placed = make([]Place, len(f.source.Body))
	f.slots = d.registers.Slots
	d.layOutFrame()
	d.feeders = f.values.Feeders(addressesIn(f.source)...)
	d.guesses, d.earlyLoads = d.guessesIn(), map[int][]earlyLoad{}

	starts, ends := map[int]int{}, map[*flow.Block]int{}
	for i, b := range layout {
		d.block, starts[b.From] = b, len(f.body)
		for index := b.From; index < b.To && d.err == nil; index++ {
			d.instruction(index)
		}
		d.in = &ptx.Instruction{Line: f.source.Line}
		switch {
		case b.From == b.To:
			d.add(instruction{steer: (*warp).leave}, nil)
		case b.Falls != nil && (i+1 == len(layout) || layout[i+1] != b.Falls):
			d.branches = append(d.branches, len(f.body))
			d.add(instruction{target: b.Falls.From}, nil)
		}
		ends[b] = len(f.body)
	}
	if d.err != nil {
		return d.err
	}
	for _, branch := range d.branches {
		d.jumps = append(d.jumps, &f.body[branch].target)
	}
	for _, target := range d.jumps {
		*target = starts[*target]
	}
	for _, b := range layout {
		for i := starts[b.From]; i < ends[b]; i++ {
			f.body[i].loopEnd = f.body[ends[b.LoopEnd]-1].id
		}
	}
	d.listUnset()
	return d.err
}

// addressesIn returns the bases of a function's addresses.
func addressesIn(f *ptx.Function) []ptx.Operand {
	var bases []ptx.Operand
	for _, in := range f.Body {
		for _, o := range in.Operands {
			if o.Kind == ptx.Address {
				bases = append(bases, o.Elements[0])
			}
		}
	}
	return bases
}

func (d *decoder) instruction(index int) {
	d.in, d.index = &d.f.source.Body[index], index
	d.place = d.places.of(d.in, d.place)
	d.placed[index], d.temporaries = d.place, 0
	d.checkEarlyLoads()
	switch d.in.Opcode {
	case flow.Gone:
	case "ld", "ldu":
		d.load()
	case "st":
		d.store()
	case "atom", "red":
		d.atomic()
	case "cvta", "isspacep":
		d.addressConversion()
	case "bra", "brx":
		d.branch()
	case "call":
		d.call()
	case "ret", "exit", "trap", "brkpt":
		d.ending()
	case "bar", "barrier":
		d.barrier()
	case "membar", "fence":
		d.fence()
	case "shfl", "vote", "match", "redux", "activemask":
		d.collective()
	case "tex", "tld4", "suld", "sust", "txq", "suq":
		d.imageInstruction()
	case "nanosleep":
		d.form(1, "u32")
		d.emit(instruction{act: (*warp).nap}, nil, d.source(d.operand(0), ptx.U32))
	case "prefetch", "prefetchu", "pmevent": // these change nothing that a kernel can see
		d.emit(instruction{act: func(*warp, *instruction, []*reg, uint32) {}}, nil)
	default:
		d.arithmetic()
	}
}

// emit appends the instruction that stands for the PTX's, with its guard.
func (d *decoder) emit(in instruction, results []operand, sources ...operand) {
	guard := -1
	if d.in.Guard != nil {
		plain := *d.in.Guard
		in.negated, plain.Negated = plain.Negated, false
		predicate := d.source(plain, ptx.Pred)
		guard = len(d.f.operands)
		d.f.operands = append(d.f.operands, predicate)
	}
	d.add(in, results, sources...)
	emitted := &d.f.body[len(d.f.body)-1]
	emitted.guard, emitted.added = guard, false
}

// add appends an instruction that the PTX does not have.
func (d *decoder) add(in instruction, results []operand, sources ...operand) {
	in.source, in.index, in.added, in.guard, in.id = d.in, d.index, true, -1, d.instructions
	in.from, in.results = len(d.f.operands), len(results)
	d.f.operands = append(append(d.f.operands, results...), sources...)
	in.to = len(d.f.operands)
	if in.compute == nil || in.spoils != nil || d.place.File != "" { // without lines, the others need no place
		in.place = d.placeID()
	}
	d.instructions++
	d.f.body = append(d.f.body, in)
}

func (d *decoder) placeID() placeID {
	id, fits := d.places.id(d.place)
	if !fits {
		d.fail("a kernel of more than %d lines", 1<<placeBits)
	}
	return id
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = &UnsupportedError{What: fmt.Sprintf(format, args...), At: d.place}
	}
}

func (d *decoder) refuse() { d.fail("the instruction %s", d.in.Name()) }

// form refuses an instruction that has another number of operands, unless that is -1, or a modifier that is not listed.
func (d *decoder) form(operands int, modifiers ...string) {
	known := strings.Fields(strings.Join(modifiers, " "))
	unknown := func(modifier string) bool { return !slices.Contains(known, modifier) }
	if operands >= 0 && len(d.in.Operands) != operands || slices.ContainsFunc(d.in.Modifiers, unknown) {
		d.refuse()
	}
}

// operand returns one of the instruction's operands, and refuses an instruction that lacks it.
func (d *decoder) operand(i int) ptx.Operand {
	if i < 0 || i >= len(d.in.Operands) {
		d.refuse()
		return ptx.Operand{}
	}
	return d.in.Operands[i]
}

// choice returns the first of some modifiers that the instruction has, or "".
func (d *decoder) choice(modifiers ...string) string {
	if i := slices.IndexFunc(modifiers, d.in.Has); i >= 0 {
		return modifiers[i]
	}
	return ""
}
