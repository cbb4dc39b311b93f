package sim

import (
	"runtime"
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
