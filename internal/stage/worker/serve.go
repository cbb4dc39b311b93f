// Package worker serves requests in another process, and says who is to blame when that dies or hangs.
//
// A request and its reply may be of any types that are registered with [gob.Register].
package worker

import (
	"encoding/gob"
	"fmt"
	"os"

	"github.com/twinbench/twinbench/internal/kit/progress"
)

// envVar tells a process that it is a worker, and where its pipes are.
const envVar = "TWINBENCH_WORKER"

// Listener receives what happens while a request is served.
type Listener struct {
	Announce progress.Announcer
	Notify   func(text string) // compilers' messages and other warnings
}

// A Handler answers one request.
type Handler func(request any, listener Listener) (reply any, err error)

// message carries a request to a worker.
type message struct{ Request any }

// event is one message from a worker. Its channel is a pipe of its own, because kernels print to stdout.
type event struct {
	Step  *progress.Step
	Note  string
	Done  bool
	Reply any
	Err   string
}

// Serve answers requests and never returns, if [Start] started this process. Otherwise it does nothing.
func Serve(handle Handler) {
	pipes := os.Getenv(envVar)
	if pipes == "" {
		return
	}
	var in, out uintptr
	if _, err := fmt.Sscanf(pipes, "%d,%d", &in, &out); err != nil || os.Unsetenv(envVar) != nil {
		fmt.Fprintf(os.Stderr, "%s is for twinbench's own use; unset it\n", envVar)
		os.Exit(2)
	}
	requests := make(chan any)
	go receive(os.NewFile(in, "requests"), requests)
	encoder := gob.NewEncoder(os.NewFile(out, "events"))
	send := func(e event) {
		if encoder.Encode(e) != nil {
			os.Exit(1)
		}
	}
	listener := Listener{
		Announce: func(s progress.Step) { send(event{Step: &s}) },
		Notify:   func(text string) { send(event{Note: text}) },
	}
	for request := range requests {
		reply, err := handle(request, listener)
		if err != nil {
			send(event{Done: true, Err: err.Error()})
		} else {
			send(event{Done: true, Reply: reply})
		}
	}
}

// receive ends the process when its pipe closes, which it does however the parent ends, and even while a kernel hangs.
func receive(pipe *os.File, requests chan<- any) {
	decoder := gob.NewDecoder(pipe)
	for {
		var m message
		if decoder.Decode(&m) != nil {
			os.Exit(0)
		}
		requests <- m.Request
	}
}
