// Package reference runs code that a user already has, to learn what a kernel's outputs should be.
//
// A [Program] is a C or C++ [Source], or a [Command]. Either runs in a process of its own.
// A [Runner] poisons what the program must write, and finds out what it left unwritten.
package reference

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Argument is a scalar or a buffer, as a reference sees it.
type Argument struct {
	Name   string
	Type   workload.Type // its offsets and its stride mean nothing here
	Count  int64
	Scalar bool

	// Contents returns the packed elements. A buffer that has none starts as poison.
	Contents func() ([]byte, error)

	Wanted  bool // it is an output that takes the reference
	Partial bool // it need not be written everywhere
	Summed  bool // only the total of what is written counts
}

func (a Argument) bytes() int64 { return a.Count * a.Type.PackedBytes() }

// Output is what a reference left in a buffer.
type Output struct {
	Data      []byte // packed, and zero where it is unwritten
	Unwritten []bool // for each lane of each element, or nil if all are written
}

// Program is a [*Source] or a [*Command].
type Program interface {
	// String names the program in messages.
	String() string

	// ready does what needs doing once, such as building, and returns the way to run the program.
	ready(ctx context.Context, r *Runner, args []Argument) (runFunc, error)
}

// A runFunc runs a program once, and returns the packed contents of the wanted buffers by their names.
type runFunc func(ctx context.Context, start start) (map[string][]byte, error)

// start is the conditions of one run.
type start struct {
	args   []Argument
	poison byte   // fills the buffers that have no contents
	margin uint16 // fills the memory just outside a buffer
	limit  Limit
}

// Limit is how long a reference may run. Zero is no limit.
type Limit struct {
	Duration time.Duration
	Advice   string // how to raise it
}

// Request asks for the outputs of one case.
type Request struct {
	Key     string // equal for requests with equal answers
	Program Program
	Args    []Argument
	Limit   Limit
}

// Runner runs the references of one manifest. It remembers its builds, its failures and its last answer,
// so that cases which differ only in how they are launched share one run. The zero value is ready for use.
type Runner struct {
	mu       sync.Mutex
	builds   map[string]*built
	failures map[failureKey]error
	lastKey  string
	last     map[string]Output
}

type failureKey struct {
	request string
	limit   time.Duration
}

// Run returns the wanted outputs by their names.
// If the program was started and is at fault, the error is a [*workload.ReferenceError].
func (r *Runner) Run(ctx context.Context, request Request) (map[string]Output, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.builds == nil {
		r.builds = map[string]*built{}
		r.failures = map[failureKey]error{}
	}
	if r.last != nil && r.lastKey == request.Key {
		return r.last, nil
	}
	key := failureKey{request: request.Key, limit: request.Limit.Duration}
	if err := r.failures[key]; err != nil {
		return nil, err
	}
	r.last = nil // so that two sizes are never in memory together
	outputs, err := r.run(ctx, request)
	if fault, ok := errors.AsType[*workload.ReferenceError](err); ok {
		fault.Err = fmt.Errorf("%s %w", request.Program, fault.Err)
		r.failures[key] = err
	}
	r.lastKey = request.Key
	r.last = outputs
	return outputs, err
}

func (r *Runner) run(ctx context.Context, request Request) (map[string]Output, error) {
	run, err := request.Program.ready(ctx, r, request.Args)
	if err != nil {
		return nil, err
	}
	return examine(ctx, run, request)
}

// faultf returns a fault of the program. The text follows the program's name.
func faultf(format string, args ...any) error {
	return &workload.ReferenceError{Status: results.Fault, Err: fmt.Errorf(format, args...)}
}
