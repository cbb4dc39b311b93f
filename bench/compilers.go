package bench

import (
	"context"

	"github.com/twinbench/twinbench/internal/driver/nvrtc"
)

// maxCompilers bounds the memory that a pool takes.
const maxCompilers = 32

// compilers is a pool of workers that only run NVRTC. Much of NVRTC holds one
// lock, so threads gain far less than processes do. A worker starts when it is
// first needed, opens no device, and ends with the process that started it.
type compilers struct {
	turns chan struct{}
	idle  chan runner
}

func newCompilers() *compilers {
	return &compilers{make(chan struct{}, maxCompilers), make(chan runner, maxCompilers)}
}

// compile does a task in a worker. It returns nil if none can start, or if it dies.
func (c *compilers) compile(task nvrtc.Task) *nvrtc.Result {
	c.turns <- struct{}{}
	defer func() { <-c.turns }()
	var worker runner
	var err error
	select {
	case worker = <-c.idle:
	default:
		if worker, err = new(Worker).start(); err != nil {
			return nil
		}
	}
	answer, err := worker.ask(context.Background(), request{NVRTC: &task}, nil)
	if err != nil {
		worker.stop()
		return nil
	}
	c.idle <- worker
	return answer.NVRTC
}
