package bench

import (
	"context"

	"github.com/twinbench/twinbench/internal/stage/worker"
	"github.com/twinbench/twinbench/workload"
)

// Worker says how to start the process in which kernels run. That process is
// this same program, which must call [ServeWorker] before anything else.
type Worker struct {
	Wrapper []string // a command to run it under, such as a memory checker
	Env     []string // added to this process's environment

	// Output, if set, receives each line that kernels and drivers print, one at a time, on other goroutines.
	Output func(line string)
}

// maxHelpers bounds the memory that a worker's compiling processes take.
const maxHelpers = 32

// ServeWorker turns this process into a worker and never returns, if a [Worker]
// started it. Otherwise it does nothing. Call it first in main or TestMain.
// find returns the workload with a given [workload.Workload.Origin].
func ServeWorker(find func(origin string) (*workload.Workload, error)) {
	e := newEngine()
	e.find = find
	e.helpers = worker.NewPool(maxHelpers)
	worker.Serve(func(r any, listener worker.Listener) (any, error) {
		return r.(request).serve(context.Background(), e, listener)
	})
}
