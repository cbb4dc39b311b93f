package sim

import (
	"fmt"
	"math"
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/arith"
)

// geometry is how an instruction addresses an image.
type geometry struct {
	axes          int
	layered, cube bool
}

var geometries = map[string]geometry{
	"1d": {axes: 1}, "2d": {axes: 2}, "3d": {axes: 3},
	"a1d": {axes: 1, layered: true}, "a2d": {axes: 2, layered: true},
	"cube": {axes: 3, cube: true}, "acube": {axes: 3, layered: true, cube: true},
}

func (g geometry) coordinates() int { return g.axes + int(truth(g.layered)) }

func isImage(t ptx.Type) bool { return t == ptx.TexRef || t == ptx.SurfRef }

// imageVariable returns the handle that a texture or surface reference is bound to.
func (d *decoder) imageVariable(v *ptx.Variable) operand {
	if at, isParam := d.params[v]; isParam && v.Size == 8 {
		return d.fetched(func(w *warp) uint64 { return number(w.block.run.params.data[at:], 8) })
	}
	a := d.module.variables[v]
	if a == nil || a.size != 8 {
		d.refuse()
	}
	return d.fetched(func(*warp) uint64 { return number(a.data, 8) })
}

func (d *decoder) imageInstruction() {
	switch d.in.Opcode {
	case "tex", "tld4":
		d.texture()
	case "suld", "sust":
		d.surface()
	default:
		d.form(2, "width height depth b32")
		axis := map[string]int{"height": 1, "depth": 2}[d.choice("height", "depth")]
		query := func(w *warp, in *instruction, r []*reg, mask uint32) {
			for lane := range each(mask) {
				image := w.image(in, r[1][lane], lane)
				r[0][lane] = 0
				if image != nil {
					r[0][lane] = uint64(image.Shape[axis])
				}
			}
		}
		if address := d.operand(1); address.Kind == ptx.Address {
			d.emit(instruction{act: query}, d.oneResult(), d.source(address.Elements[0], ptx.U64))
			return
		}
		d.refuse()
	}
}

// imageAddress returns the geometry, the handle and the coordinates of an instruction.
func (d *decoder) imageAddress(address ptx.Operand, t ptx.Type) (geometry, operand, []operand) {
	g := geometries[d.choice("1d", "2d", "3d", "a1d", "a2d", "cube", "acube")]
	parts := address.Elements
	if g.axes == 0 || address.Kind != ptx.Address || len(parts) < 2 ||
		len(elements(parts[len(parts)-1])) < g.coordinates() {
		d.refuse()
		return g, d.constant(0), nil
	}
	var coordinates []operand
	for i, o := range elements(parts[len(parts)-1])[:g.coordinates()] {
		if i == 0 && g.layered {
			coordinates = append(coordinates, d.source(o, ptx.U32))
			continue
		}
		coordinates = append(coordinates, d.source(o, t))
	}
	return g, d.source(parts[0], ptx.U64), coordinates
}

// lookup is a texture instruction.
type lookup struct {
	geometry
	whole   bool     // the coordinates are integers
	sampler *Sampler // in place of the image's own
	gathers int      // the channel of four texels that it returns, or -1
}

func (d *decoder) texture() {
	// An image has one level, so the operands that choose one make no difference.
	choosers := truth(d.in.Has("level")) + 2*truth(d.in.Has("grad"))
	d.form(2+int(choosers), "base level grad 1d 2d 3d a1d a2d cube acube v4 u32 s32 f32 r g b a")
	types, results := d.in.Types(), d.results(d.operand(0))
	if len(types) != 2 || len(results) != 4 {
		d.refuse()
		return
	}
	g, handle, coordinates := d.imageAddress(d.operand(1), types[1])
	l := lookup{geometry: g, whole: types[1] != ptx.F32, gathers: -1}
	if d.in.Opcode == "tld4" {
		l.gathers = strings.Index("rgba", d.choice("r", "g", "b", "a"))
	}
	if parts := d.operand(1).Elements; len(parts) == 3 {
		l.sampler = d.sampler(parts[1])
	}
	in := instruction{act: l.run, decisive: 1 + len(coordinates), decides: isAddress}
	in.action = Read
	d.emit(in, results, append([]operand{handle}, coordinates...)...)
}

var addressModes = map[string]arith.Addressing{
	"wrap": arith.Wrap, "mirror": arith.Mirror, "clamp_to_border": arith.Border,
}

// sampler returns one that OpenCL's source declares.
func (d *decoder) sampler(o ptx.Operand) *Sampler {
	if o.Kind != ptx.Symbol || o.Variable.Settings == nil {
		d.fail("a sampler that is passed as an argument")
		return nil
	}
	settings := o.Variable.Settings
	s := &Sampler{Linear: settings["filter_mode"] == "linear", Normalized: settings["force_unnormalized_coords"] != "1"}
	for axis := range s.Addressing {
		s.Addressing[axis] = addressModes[settings[fmt.Sprint("addr_mode_", axis)]]
	}
	return s
}

func (l lookup) run(w *warp, in *instruction, r []*reg, mask uint32) {
	f, results, sources := w.now.frame, r[:in.results], r[in.results:]
	for lane := range each(mask) {
		var channels [4]uint32
		var unwritten *origin
		if image := w.image(in, sources[0][lane], lane); image != nil {
			var at [4]uint32
			for i, coordinate := range sources[1:] {
				at[i] = uint32(coordinate[lane])
			}
			channels = l.sample(image, at[:], func(offset uint64) {
				if o := w.readTexel(in, image, offset, lane); o != nil {
					unwritten = o
				}
			})
		}
		for i, result := range results {
			result[lane] = uint64(channels[i])
			if unwritten != nil {
				f.setDoubt(f.slotOf(in.from+i), lane, doubt{^uint64(0), unwritten})
			}
		}
	}
}

// sample returns the channels at some coordinates, and calls read with the offset of each texel that it uses.
func (l lookup) sample(image *Image, at []uint32, read func(offset uint64)) [4]uint32 {
	s := image.Sampler
	if l.sampler != nil {
		s = *l.sampler
	}
	t := arith.Texture{Axes: l.axes, Addressing: s.Addressing, Normalized: s.Normalized, Linear: s.Linear}
	t.Stored = arith.StorageOf(image.ChannelBytes, image.Real, image.Signed, image.Scaled)
	var layer int64
	if l.layered {
		layer, at = int64(at[0]), at[1:]
	}
	reals := [3]float32{math.Float32frombits(at[0]), math.Float32frombits(at[1]), math.Float32frombits(at[2])}
	if l.cube {
		var face int
		face, reals = arith.CubeFace(reals)
		layer = 6*min(layer, max(0, image.Shape[2]/6-1)) + int64(face)
		t.Axes, t.Normalized, t.Addressing = 2, true, [3]arith.Addressing{}
	}
	var first Dim3
	if t.Axes < len(first) {
		first[t.Axes] = min(layer, image.Shape[t.Axes]-1)
	}
	t.Shape = [3]int{1, 1, 1}
	for axis := range t.Axes {
		t.Shape[axis] = int(image.Shape[axis])
	}
	t.Texel = func(x, y, z int) [4]uint32 {
		offset := image.offsetOf(int64(x)*image.texelBytes(), first[1]+int64(y), first[2]+int64(z))
		read(offset)
		return image.channels(offset)
	}
	switch {
	case l.gathers >= 0:
		return gather(t, reals, l.gathers)
	case l.whole:
		return t.Fetch([3]int{int(int32(at[0])), int(int32(at[1])), int(int32(at[2]))})
	}
	return t.Sample(reals)
}

// gather returns one channel of the four texels that linear filtering would blend, anticlockwise from the lower left.
func gather(t arith.Texture, at [3]float32, channel int) [4]uint32 {
	t.Linear = false
	dx, dy := float32(0.5), float32(0.5)
	if t.Normalized {
		dx, dy = dx/float32(t.Shape[0]), dy/float32(t.Shape[1])
	}
	var corners [4]uint32
	for i, step := range [4][2]float32{{-dx, dy}, {dx, dy}, {dx, -dy}, {-dx, -dy}} {
		corners[i] = t.Sample([3]float32{at[0] + step[0], at[1] + step[1]})[channel]
	}
	return corners
}

// readTexel checks the read of a texel, and returns the origin of a doubt if it has not been written.
func (w *warp) readTexel(lookup *instruction, image *Image, offset uint64, lane int) *origin {
	q := &w.block.worker.request
	q.region = region{}
	q.region.setAllocation(image.Memory)
	s := w.shadowOf(&q.region, Read)
	written := image.Memory.unwrittenIn(offset, uint64(image.texelBytes())) == 0
	if s == nil && written {
		return nil
	}
	in := &w.block.worker.texelRead
	*in = *lookup
	in.bytes, in.element = uint64(image.texelBytes()), uint64(image.ChannelBytes)
	q.mask, q.offsets[lane], q.addresses[lane] = 1<<lane, offset, image.Memory.address+offset
	if s != nil {
		w.checkReads(in, q, s)
	}
	if written {
		return nil
	}
	return w.originAt(in, q, lane)
}
