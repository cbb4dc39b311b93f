// Package parallel spreads a loop over all cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls work on pieces [lo, hi) that cover [0, n), each starting at a
// multiple of grain. It stops at an error, and returns that of the lowest piece that failed.
func For(n, grain int64, work func(lo, hi int64) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
		workers  sync.WaitGroup
	)
	loop := func() {
		for lo := next.Add(grain) - grain; lo < n; lo = next.Add(grain) - grain {
			if err := work(lo, min(lo+grain, n)); err != nil {
				next.Store(n)
				mu.Lock()
				if lo < failedAt {
					failedAt, failure = lo, err
				}
				mu.Unlock()
			}
		}
	}
	for range min(int64(runtime.GOMAXPROCS(0)), (n+grain-1)/grain) - 1 {
		workers.Go(loop)
	}
	loop()
	workers.Wait()
	return failure
}

// Each calls work for each index in [0, n), grain of them at a time on one core.
func Each(n, grain int64, work func(i int64)) {
	_ = For(n, grain, func(lo, hi int64) error { // never fails
		for i := lo; i < hi; i++ {
			work(i)
		}
		return nil
	})
}
