package sim

import (
	"fmt"

	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/sim/flow"
)

func (d *decoder) branch() {
	targets := flow.Targets(d.in)
	if d.in.Opcode == "bra" {
		d.form(1, "uni")
		if len(targets) != 1 {
			d.refuse()
			return
		}
		d.emit(instruction{target: targets[0]}, nil)
		d.branches = append(d.branches, len(d.f.body)-1)
		return
	}
	d.form(2, "idx uni")
	for i := range targets {
		d.jumps = append(d.jumps, &targets[i])
	}
	choose := func(w *warp, in *instruction, r []*reg, mask uint32) {
		for mask != 0 {
			index := r[0][firstOf(mask)]
			same := whereEqual(r[0], mask, index)
			mask &^= same
			if lowHalf(index) >= uint64(len(targets)) {
				w.fail(Trap, in, same, fmt.Sprintf("a branch has no target number %d", lowHalf(index)))
				continue
			}
			w.jump(targets[lowHalf(index)], same)
		}
	}
	d.emit(instruction{steer: choose, decisive: 1, decides: decidesBranch}, nil, d.source(d.operand(0), ptx.U32))
}

func (d *decoder) ending() {
	d.form(0, "uni")
	switch d.in.Opcode {
	case "ret":
		d.emit(instruction{steer: (*warp).leave}, nil)
	case "exit":
		d.emit(instruction{steer: (*warp).exit}, nil)
	default:
		d.emit(instruction{steer: (*warp).trap}, nil)
	}
}

func (w *warp) trap(in *instruction, _ []*reg, mask uint32) {
	detail := ""
	if run := w.block.run; run.kernel.syncsGrid && !run.Cooperative {
		detail = "the kernel uses a grid group, which needs a cooperative launch"
	}
	w.fail(Trap, in, mask, detail)
}

// fail ends threads with a finding.
func (w *warp) fail(kind Kind, in *instruction, mask uint32, detail string) {
	for lane := range each(mask) {
		w.report(kind, w.now.frame, in, lane, false, detail)
	}
	w.block.failed = true
	w.exit(in, nil, mask)
}
