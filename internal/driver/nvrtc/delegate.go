package nvrtc

import (
	"errors"
	"sync/atomic"
)

// Task is a compilation that another process can do.
type Task struct {
	Library string
	Input   Input
}

// Result is what a task gave.
type Result struct {
	Output  Output
	Refused bool // it ended in [ErrCompile]
}

// Do does a task in this process. It returns nil if NVRTC itself fails.
func (t Task) Do() *Result {
	c, err := Load(t.Library)
	if err != nil {
		return nil
	}
	out, err := c.compileHere(t.Input)
	if err != nil && !errors.Is(err, ErrCompile) {
		return nil
	}
	return &Result{out, err != nil}
}

var delegate atomic.Pointer[func(Task) *Result]

// Delegate offers each compilation to do, until end is called. One for which it returns nil is done in this process.
func Delegate(do func(Task) *Result) (end func()) {
	delegate.Store(&do)
	return func() { delegate.Store(nil) }
}

// Compile compiles one program. It is safe for concurrent use.
func (c *Compiler) Compile(in Input) (Output, error) {
	var result *Result
	if do := delegate.Load(); do != nil {
		result = (*do)(Task{c.Path, in})
	}
	switch {
	case result == nil:
		return c.compileHere(in)
	case result.Refused:
		return result.Output, ErrCompile
	}
	return result.Output, nil
}
