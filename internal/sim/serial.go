package sim

import (
	"fmt"
	"slices"
)

const (
	// patience is how many rounds the blocks that have begun may work without one ending before more begin.
	patience = 256

	// Loops are in deadlock when they have run this many instructions, over a few turns, and nothing has changed.
	deadlockIdle  = 1 << 22
	deadlockTurns = 4
)

// rota gives turns to the blocks that have begun, on one core.
type rota struct {
	*run
	worker   *worker
	resident []*block
	begun    int64
	limit    int // of resident blocks

	unended int   // rounds since a block began or ended
	stalled int   // rounds since anything changed...
	idle    int64 // ...and the instructions of their loops
	failed  bool  // a thread has trapped, so others may well wait in vain
}

// runInOrder runs one block after another. When those that have begun all wait, it begins as many again.
func (r *run) runInOrder() {
	o := &rota{run: r, worker: r.newWorker(), limit: ResidentBlocks(r.threads)}
	for (o.begun < r.blocks || len(o.resident) > 0) && !r.isStopped() {
		if len(o.resident) == 0 || o.stalled > 0 || o.unended > patience {
			o.admit(max(1, len(o.resident)))
		}
		o.round()
		if o.stalled >= deadlockTurns && o.idle >= deadlockIdle && !o.hasRoom() {
			o.reportDeadlock()
			break
		}
		o.checkBudget()
	}
	for _, b := range o.resident {
		r.keep(&b.outcome)
	}
}

// hasRoom reports whether another block can begin.
func (o *rota) hasRoom() bool { return o.begun < o.blocks && len(o.resident) < o.limit }

func (o *rota) admit(blocks int) {
	for ; blocks > 0 && o.hasRoom(); blocks-- {
		o.resident = append(o.resident, o.worker.begin(o.begun))
		o.begun, o.unended = o.begun+1, 0
	}
}

func (o *rota) round() {
	o.unended++
	o.stalled++
	progress := false
	left := o.resident[:0]
	for _, b := range o.resident {
		work, idle := b.changes+b.busy, b.idle
		ended := !o.stopped.Load() && b.advance()
		progress = progress || ended || b.changes+b.busy != work || b.idle == idle
		o.idle += b.idle - idle
		o.failed = o.failed || b.failed
		if !ended {
			left = append(left, b)
			continue
		}
		o.unended = 0
		o.commit(o.worker.end(b))
	}
	o.resident = left
	if progress {
		o.stalled, o.idle = 0, 0
	}
}

// checkBudget stops blocks that are over the budget together. Those that have stalled may yet prove to be in deadlock.
func (o *rota) checkBudget() {
	if o.Budget == 0 || len(o.resident) == 0 || o.stalled > 0 || o.stopped.Load() {
		return
	}
	spent := o.total.executed
	for _, b := range o.resident {
		spent += b.executed
	}
	if first := o.resident[0]; spent > o.Budget {
		first.stop()
		o.abandon(&BudgetError{Projected: spent, At: *first.unfinished})
	}
}

func (o *rota) reportDeadlock() {
	detail := "no thread that is left changes what it waits for"
	if o.begun < o.blocks {
		detail = fmt.Sprintf("only %d blocks can run at once, and all of them wait", len(o.resident))
	}
	switch {
	case o.failed:
	case o.blocks < o.Grid.product() && slices.ContainsFunc(o.resident, func(b *block) bool { return b.pollsGlobal }):
		o.abandon(ErrNeedsAllBlocks)
	default:
		for _, b := range o.resident {
			b.reportDeadlock(detail)
		}
	}
}
