package sim

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// queue hands out blocks, and commits their outcomes in order.
type queue struct {
	*run
	next       int64
	batch      int64 // neighbouring blocks share pages, so a core takes several
	lead       int64 // how far a core may be ahead of the first unfinished block
	waiting    map[int64]*outcome
	reductions int // in those
}

func (r *run) runSideBySide() {
	cores := min(int64(runtime.GOMAXPROCS(0)), max(1, r.blocks))
	q := &queue{run: r, batch: min(8, max(1, r.blocks/cores/32)), lead: 256 * cores, waiting: map[int64]*outcome{}}
	for range cores {
		r.newWorker()
	}
	var others sync.WaitGroup
	for _, w := range r.workers[1:] {
		others.Go(func() { q.work(w) })
	}
	q.work(r.workers[0])
	others.Wait()
}

func (q *queue) work(w *worker) {
	for first := q.take(); first < q.blocks; first = q.take() {
		for ordinal := first; ordinal < min(first+q.batch, q.blocks); ordinal++ {
			if q.isStopped() {
				return
			}
			b := w.begin(ordinal)
			if !b.advance() {
				q.needSerial()
			}
			q.hand(ordinal, w.end(b))
		}
	}
}

func (q *queue) take() int64 {
	q.lock.Lock()
	defer q.lock.Unlock()
	for !q.stopped.Load() && (q.next > q.finished+q.lead || q.reductions > 4*maxReductions) {
		q.moved.Wait()
	}
	q.next += q.batch
	return q.next - q.batch
}

func (q *queue) hand(ordinal int64, o *outcome) {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.waiting[ordinal] = o
	q.reductions += len(o.reductions)
	for !q.stopped.Load() && q.waiting[q.finished] != nil {
		first := q.waiting[q.finished]
		delete(q.waiting, q.finished)
		q.reductions -= len(first.reductions)
		q.commit(first)
		q.moved.Broadcast()
	}
}

const (
	// patience is how many rounds the blocks that have begun may work without one ending before more begin.
	patience = 256

	// Loops are in deadlock when they have run this many instructions, over a few turns, and nothing has changed.
	deadlockIdle  = 1 << 22
	deadlockTurns = 4
)

// runInOrder runs one block after another. When those that have begun all wait, it begins as many again.
func (r *run) runInOrder() {
	w := r.newWorker()
	limit := int64(ResidentBlocks(r.threads))
	var resident []*block
	var next, unended, stalled, idle int64
	for (next < r.blocks || len(resident) > 0) && !r.isStopped() {
		if n := int64(len(resident)); n == 0 || stalled > 0 || unended > patience {
			for range min(max(1, n), limit-n, r.blocks-next) {
				resident = append(resident, w.begin(next))
				next, unended = next+1, 0
			}
		}
		progress, spent := false, r.total.executed
		resident = slices.DeleteFunc(resident, func(b *block) bool {
			if r.stopped.Load() {
				return false
			}
			before, idleBefore := b.changes+b.busy, b.idle
			ended := b.advance()
			progress = progress || ended || b.changes+b.busy != before || b.idle == idleBefore
			spent, idle = spent+b.executed, idle+b.idle-idleBefore
			if ended {
				unended = 0
				r.anyFailed = r.anyFailed || b.failed
				r.commit(w.end(b))
			}
			return ended
		})
		unended, stalled = unended+1, stalled+1
		if progress {
			stalled, idle = 0, 0
		}
		switch {
		case len(resident) > 0 && r.Budget > 0 && spent > r.Budget && progress:
			resident[0].stop()
			r.stop(func() { r.err = &BudgetError{Projected: spent, At: *resident[0].unfinished} })
		case stalled >= deadlockTurns && idle >= deadlockIdle && (next == r.blocks || int64(len(resident)) == limit):
			r.endInDeadlock(resident, next)
			return
		}
	}
	r.cutShort(resident)
}

func (r *run) endInDeadlock(resident []*block, begun int64) {
	detail := "no thread that is left changes what it waits for"
	if begun < r.blocks {
		detail = fmt.Sprintf("only %d blocks can run at once, and all of them wait", len(resident))
	}
	failed := r.anyFailed || slices.ContainsFunc(resident, func(b *block) bool { return b.failed })
	switch {
	case failed:
	case r.blocks < r.Grid.product() && slices.ContainsFunc(resident, func(b *block) bool { return b.pollsGlobal }):
		r.abandon(ErrNeedsAllBlocks)
	default:
		for _, b := range resident {
			b.reportDeadlock(detail)
		}
	}
	r.cutShort(resident)
}

// cutShort keeps what some blocks have found and printed, although they have not ended.
func (r *run) cutShort(blocks []*block) {
	for _, b := range blocks {
		r.keep(&b.outcome)
	}
}
