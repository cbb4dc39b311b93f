package sim

import (
	"strings"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

// reservedShared is what the driver sets aside in each block from sm_80 on, and cooperative groups use.
var reservedShared = &ptx.Variable{Name: "the memory of cooperative groups", Space: ptx.Shared, Size: 288, Align: 8}

// reservedBarriers is the bytes at its start that hold barriers, which a block finds set to zero.
const reservedBarriers = 20

// special returns a special register, such as %tid.x.
func (d *decoder) special(name string) operand {
	if value := clocks[name]; value != nil {
		return d.fetched(func(w *warp) uint64 { return value(w.readClock()) })
	}
	if value := ofLane[name]; value != nil {
		var r reg
		for lane := range r {
			r[lane] = uint64(value(uint32(lane)))
		}
		return operand{constant: &r}
	}
	if name == "%reserved_smem_offset_1" {
		return d.symbol(reservedShared, 0)
	}
	family, letter, _ := strings.Cut(name, ".")
	axis := strings.Index("xyz", letter)
	if family == "%tid" && len(letter) == 1 && axis >= 0 {
		return d.input(name, func(w *warp, _ *frame, r *reg) { *r = w.block.run.threadIndices[w.index][axis] })
	}
	value := ofWarp[name]
	if extent := extents[family]; extent != nil && len(letter) == 1 && axis >= 0 {
		value = func(w *warp) int64 { return extent(w.block)[axis] }
	}
	if value == nil {
		d.fail("a read of the special register %s", name)
	}
	d.syncsGrid = d.syncsGrid || name == "%envreg2"
	return d.input(name, func(w *warp, _ *frame, r *reg) { spread(r, uint64(value(w))) })
}

var extents = map[string]func(b *block) Dim3{
	"%ntid":   func(b *block) Dim3 { return b.run.Block },
	"%ctaid":  func(b *block) Dim3 { return b.index },
	"%nctaid": func(b *block) Dim3 { return b.run.Grid },
}

var ofLane = map[string]func(lane uint32) uint32{
	"%laneid":      func(lane uint32) uint32 { return lane },
	"%lanemask_eq": func(lane uint32) uint32 { return 1 << lane },
	"%lanemask_lt": func(lane uint32) uint32 { return 1<<lane - 1 },
	"%lanemask_le": func(lane uint32) uint32 { return 2<<lane - 1 },
	"%lanemask_gt": func(lane uint32) uint32 { return ^(2<<lane - 1) },
	"%lanemask_ge": func(lane uint32) uint32 { return ^(1<<lane - 1) },
}

var ofWarp = map[string]func(w *warp) int64{
	"%warpid":            func(w *warp) int64 { return int64(w.index) },
	"%nwarpid":           func(*warp) int64 { return 64 },
	"%smid":              func(w *warp) int64 { return w.block.ordinal % Processors },
	"%nsmid":             func(*warp) int64 { return Processors },
	"%gridid":            func(w *warp) int64 { return w.block.run.machine.launches },
	"%dynamic_smem_size": func(w *warp) int64 { return w.block.run.Shared },
	"%total_smem_size":   func(w *warp) int64 { return w.block.run.kernel.SharedBytes + w.block.run.Shared },

	// CUDA passes a cooperative launch's workspace in 1 and 2. NVIDIA's OpenCL adds 0 to 2 to a group's index and
	// 3 to 5 to a work-item's, and has the number of groups in 6 to 8.
	"%envreg0": zero,
	"%envreg1": func(w *warp) int64 { return int64(w.block.run.workspace >> 32) },
	"%envreg2": func(w *warp) int64 { return int64(uint32(w.block.run.workspace)) },
	"%envreg3": zero,
	"%envreg4": zero,
	"%envreg5": zero,
	"%envreg6": func(w *warp) int64 { return w.block.run.Grid[0] },
	"%envreg7": func(w *warp) int64 { return w.block.run.Grid[1] },
	"%envreg8": func(w *warp) int64 { return w.block.run.Grid[2] },
}

func zero(*warp) int64 { return 0 }

var clocks = map[string]func(now uint64) uint64{
	"%clock":          lowHalf,
	"%clock_hi":       highHalf,
	"%clock64":        func(now uint64) uint64 { return now },
	"%globaltimer_lo": lowHalf,
	"%globaltimer_hi": highHalf,
	"%globaltimer":    func(now uint64) uint64 { return now },
}

func lowHalf(n uint64) uint64  { return uint64(uint32(n)) }
func highHalf(n uint64) uint64 { return n >> 32 }

// ticksInRead is how far a block's clock moves whenever it is read, so that a loop that waits on it ends soon.
const ticksInRead = 1000

// readClock returns a time that only depends on what the block has done. It measures nothing.
func (w *warp) readClock() uint64 {
	w.block.ticks += ticksInRead
	w.poll(w.block.ticks)
	return w.block.ticks
}

func (w *warp) nap(_ *instruction, r []*reg, mask uint32) {
	w.block.ticks += lowHalf(r[0][firstOf(mask)])
}
