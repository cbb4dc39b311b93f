package sim

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/arith"
)

// input is a register that gets its value when a frame begins.
type input struct {
	slot int
	fill func(w *warp, f *frame, r *reg)
}

// slot returns the register of that name that is not one of the PTX's, and whether it is new.
func (d *decoder) slot(name string) (operand, bool) {
	slot, known := d.named[name]
	if !known {
		slot = d.f.slots
		d.f.slots++
		d.named[name] = slot
	}
	return operand{slot: slot}, !known
}

func (d *decoder) input(name string, fill func(w *warp, f *frame, r *reg)) operand {
	o, isNew := d.slot(name)
	if isNew {
		d.f.inputs = append(d.f.inputs, input{o.slot, fill})
	}
	return o
}

// temporary returns a register that is free until the next instruction of the PTX.
func (d *decoder) temporary() operand {
	d.temporaries++
	o, _ := d.slot(fmt.Sprint("temporary ", d.temporaries))
	return o
}

// fetched returns a register that gets one value in all its lanes just before the instruction.
func (d *decoder) fetched(value func(w *warp) uint64) operand {
	o := d.temporary()
	d.add(instruction{act: func(w *warp, _ *instruction, r []*reg, _ uint32) { spread(r[0], value(w)) }}, []operand{o})
	return o
}

func (d *decoder) result(o ptx.Operand) operand {
	if o.Kind == ptx.Named {
		return operand{slot: d.registers.Slot[o.Register]}
	}
	if o.Kind != ptx.Sink {
		d.refuse()
	}
	return d.temporary()
}

func (d *decoder) results(o ptx.Operand) []operand {
	var all []operand
	for _, element := range elements(o) {
		all = append(all, d.result(element))
	}
	return all
}

// elements spreads out a vector or a pair.
func elements(o ptx.Operand) []ptx.Operand {
	if o.Kind == ptx.Vector || o.Kind == ptx.Pair {
		return o.Elements
	}
	return []ptx.Operand{o}
}

func (d *decoder) sources(o ptx.Operand, t ptx.Type) []operand {
	var all []operand
	for _, element := range elements(o) {
		all = append(all, d.source(element, t))
	}
	return all
}

func (d *decoder) source(o ptx.Operand, t ptx.Type) operand {
	switch o.Kind {
	case ptx.Named:
		register := operand{slot: d.registers.Slot[o.Register]}
		if !o.Negated || t != ptx.Pred {
			return register
		}
		return d.flipped(register, t, 1)
	case ptx.Constant:
		return d.constant(arith.Constant(o, t))
	case ptx.Special:
		return d.special(o.Name)
	case ptx.Callee:
		return d.constant(d.module.addresses[o.Function])
	case ptx.Symbol:
		if isImage(o.Variable.Type) {
			return d.imageVariable(o.Variable)
		}
		return d.symbol(o.Variable, o.Offset)
	}
	d.refuse()
	return d.constant(0)
}

// symbol returns a variable's address in its own state space.
func (d *decoder) symbol(v *ptx.Variable, offset int64) operand {
	if start, framed := d.f.offsets[v]; framed {
		return d.input(fmt.Sprint("frame ", start+offset), func(_ *warp, f *frame, r *reg) {
			spread(r, frameAddress(f.depth)+uint64(start+offset))
		})
	}
	if start, isParam := d.params[v]; isParam {
		return d.constant(paramWindow + uint64(start+offset))
	}
	if v.Space == ptx.Shared {
		return d.constant(arrayAddress(d.arraySlot(v), d.arrays[d.arraySlot(v)].offset) + uint64(offset))
	}
	if a := d.module.variables[v]; a != nil {
		return d.constant(a.address + uint64(offset))
	}
	d.fail("a use of %s, which the module does not define", sourceName(v.Name))
	return d.constant(0)
}

// arraySlot returns the slot of a shared variable, and makes room for it if it is new.
func (d *decoder) arraySlot(v *ptx.Variable) int {
	if slot, known := d.arraySlots[v]; known {
		return slot
	}
	if v.Extern || v.Size == 0 {
		d.arraySlots[v] = dynamicArray
		d.arrays[dynamicArray].name = sourceName(v.Name)
		return dynamicArray
	}
	if len(d.arrays)+len(d.Source.Params) >= arraySlots {
		d.fail("a kernel with %d shared variables", arraySlots)
		return nullArray
	}
	a := array{name: sourceName(v.Name), size: v.Size}
	a.offset = roundUp(d.arrays[len(d.arrays)-1].end(), max(v.Align, widestAccess))
	if v != reservedShared {
		d.SharedBytes = roundUp(d.SharedBytes, v.Align) + v.Size
	}
	d.arraySlots[v] = len(d.arrays)
	d.arrays = append(d.arrays, a)
	return d.arraySlots[v]
}

// layOutFrame places the function's private variables, and after them the parameters that it only uses by name.
func (d *decoder) layOutFrame() {
	f := d.f
	pointedTo := map[*ptx.Variable]bool{}
	for _, in := range f.source.Body {
		for _, o := range in.Operands {
			pointedTo[o.Variable] = true
		}
	}
	variables := slices.Concat(f.source.Variables, f.source.Results)
	if !f.source.Kernel {
		variables = append(variables, f.source.Params...)
	}
	f.offsets = map[*ptx.Variable]int64{}
	for _, addressable := range []bool{true, false} {
		f.addressable = f.frameBytes
		for _, v := range variables {
			if v.Space == ptx.Reg {
				d.fail("the function %s, whose parameters are registers", f.name)
			}
			inFrame := v.Space == ptx.Local || v.Space == ptx.Param
			if inFrame && addressable == (v.Space == ptx.Local || pointedTo[v]) {
				f.offsets[v] = roundUp(f.frameBytes, v.Align)
				f.frameBytes = min(f.offsets[v]+v.Size, 2*MaxFrame)
			}
		}
	}
	f.frameBytes = roundUp(f.frameBytes, widestAccess)
	if f.frameBytes > MaxFrame {
		d.fail("the function %s, which has over %d bytes of private memory", f.name, MaxFrame)
	}
}
