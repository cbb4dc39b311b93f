package sim

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// surfaceAccess is a load or a store whose address comes from coordinates. The first counts bytes.
type surfaceAccess struct {
	geometry
	outside string // what happens there: trap, clamp or zero
}

func (d *decoder) surface() {
	d.form(2, "b 1d 2d 3d a1d a2d v2 v4 b8 b16 b32 b64 trap clamp zero", cacheModifiers)
	loads := d.in.Opcode == "suld"
	address, values := d.operand(int(truth(loads))), d.operand(int(truth(!loads)))
	g, handle, coordinates := d.imageAddress(address, ptx.S32)
	types, count := d.in.Types(), len(elements(values))
	if len(types) != 1 || len(address.Elements) != 2 || count != vectorWidths[d.choice("v2", "v4")] ||
		count*types[0].Bytes() > widestAccess {
		d.refuse()
		return
	}
	in := instruction{act: surfaceAccess{g, d.choice("clamp", "zero")}.run, decisive: 1, decides: isAddress}
	in.action, in.element, in.bytes = Write, uint64(types[0].Bytes()), uint64(count*types[0].Bytes())
	var results []operand
	sources := []operand{handle}
	if loads {
		in.action, results = Read, d.results(values)
	} else {
		sources = append(sources, d.sources(values, types[0])...)
	}
	d.emit(in, results, append(sources, coordinates...)...)
}

func (s surfaceAccess) run(w *warp, in *instruction, r []*reg, mask uint32) {
	first := len(r) - s.coordinates()
	for i := first; i < len(r); i++ {
		w.demand(in, in.from+i, mask, isAddress)
	}
	var addresses reg
	for lane := range each(mask) {
		address, inside := s.address(w, in, r[in.results][lane], r[first:], lane)
		addresses[lane] = address
		if inside {
			continue
		}
		mask &^= 1 << lane
		for _, result := range r[:in.results] {
			result[lane] = 0
		}
	}
	operands := append([]*reg{}, r[:first]...)
	operands[in.results] = &addresses
	if in.action == Read {
		w.load(in, operands, mask)
	} else {
		w.store(in, operands, mask)
	}
}

func (s surfaceAccess) address(w *warp, in *instruction, handle uint64, coordinates []*reg, lane int) (uint64, bool) {
	image := w.image(in, handle, lane)
	if image == nil {
		return 0, false
	}
	var at Dim3
	for axis := range coordinates { // a layer comes first among the coordinates, and last in the shape
		at[axis] = int64(int32(coordinates[(axis+int(truth(s.layered)))%len(coordinates)][lane]))
	}
	last := Dim3{image.Shape[0]*image.texelBytes() - int64(in.bytes), image.Shape[1] - 1, image.Shape[2] - 1}
	nearest := at
	for axis := range nearest {
		nearest[axis] = max(0, min(at[axis], last[axis]))
	}
	if nearest != at && s.outside == "" {
		var g region
		g.setAllocation(image.Memory)
		t := w.reportAccess(OutOfBounds, in, lane, g.Memory, int64(image.offsetOf(at[0], at[1], at[2])), nil)
		if t.Count == 1 {
			t.Detail = fmt.Sprintf("%s, whose x counts bytes, is outside a surface of %s texels", at, image.Shape)
		}
	}
	offset := image.offsetOf(nearest[0], nearest[1], nearest[2])
	return image.Memory.address + offset, nearest == at || s.outside == "clamp"
}
