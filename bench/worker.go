package bench

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/twinbench/twinbench/workload"
)

// workerEnv tells a process that it is a worker, and where its pipes are.
const workerEnv = "TWINBENCH_WORKER"

// event is one message from a worker. Its channel is a pipe of its own, because kernels print to stdout.
type event struct {
	Step  *step
	Note  string
	Reply *reply
	Err   string
}

// step announces what a worker is about to do, so that its parent knows whom to suspect and how long to wait.
type step struct {
	Trial   int
	Role    string        // what the kernel is to the trial, if it is not the trial's own
	Doing   string        // as in "the process died while ..."
	Limit   time.Duration // none if 0
	Timeout time.Duration // the setting behind Limit, if a launch is announced
}

// ServeWorker turns this process into a worker and never returns, if a [Worker]
// started it. Otherwise it does nothing. Call it first in main or TestMain.
// find returns the workload with a given [workload.Workload.Origin].
func ServeWorker(find func(origin string) (*workload.Workload, error)) {
	pipes := os.Getenv(workerEnv)
	if pipes == "" {
		return
	}
	var in, out uintptr
	if _, err := fmt.Sscanf(pipes, "%d,%d", &in, &out); err != nil || os.Unsetenv(workerEnv) != nil {
		fmt.Fprintf(os.Stderr, "%s is for twinbench's own use; unset it\n", workerEnv)
		os.Exit(2)
	}
	requests := make(chan request)
	go func() {
		// The pipe closes when the parent ends, however it ends, and even while a kernel hangs.
		for decoder := gob.NewDecoder(os.NewFile(in, "requests")); ; {
			var r request
			if decoder.Decode(&r) != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	encoder := gob.NewEncoder(os.NewFile(out, "events"))
	send := func(e event) {
		if encoder.Encode(e) != nil {
			os.Exit(1)
		}
	}
	e, found := newEngine(), map[string]*workload.Workload{}
	e.compilers = newCompilers()
	e.announce = func(s step) { send(event{Step: &s}) }
	for r := range requests {
		var answer reply
		err := resolve(r.Trials, found, find)
		if err == nil {
			answer, err = e.ask(context.Background(), r, func(text string) { send(event{Note: text}) })
		}
		if err != nil {
			send(event{Err: err.Error()})
		} else {
			send(event{Reply: &answer})
		}
	}
}

func resolve(orders []order, found map[string]*workload.Workload, find func(string) (*workload.Workload, error)) (err error) {
	for i, o := range orders {
		w := found[o.Origin]
		if w == nil {
			if w, err = find(o.Origin); err != nil {
				return err
			}
			found[o.Origin] = w
		}
		if w.Fingerprint != nil && digest(w.Fingerprint(o.Case.Variant, o.Device.API)) != o.Row.SourceHash {
			return errors.New(o.Origin + " or its sources changed during the run")
		}
		orders[i].workload = w
	}
	return nil
}
