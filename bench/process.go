package bench

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/twinbench/twinbench/results"
)

// Worker says how to start the process in which kernels run. That process is
// this same program, which must call [ServeWorker] before anything else.
type Worker struct {
	Wrapper []string // a command to run it under, such as compute-sanitizer
	Env     []string // added to this process's environment

	// Output, if set, receives each line that kernels and drivers print, on a goroutine of its own.
	Output func(line string)
}

// process is a running worker.
type process struct {
	cmd      *exec.Cmd
	requests *os.File
	encoder  *gob.Encoder
	events   chan event    // closed when the worker stops sending
	ended    chan struct{} // closed when it is gone and its output is read
	wrapped  bool
	crash    string // the first line of a crash report, valid once ended
}

func (w *Worker) start() (runner, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	requestsIn, requests, err1 := os.Pipe()
	events, eventsOut, err2 := os.Pipe()
	output, outputOut, err3 := os.Pipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	command := append(append([]string{}, w.Wrapper...), self)
	p := &process{cmd: exec.Command(command[0], command[1:]...), requests: requests, encoder: gob.NewEncoder(requests),
		events: make(chan event, 64), ended: make(chan struct{}), wrapped: len(w.Wrapper) > 0}
	p.cmd.Stdout, p.cmd.Stderr = outputOut, outputOut
	p.cmd.Env = append(append(os.Environ(), w.Env...), workerEnv+"="+attach(p.cmd, requestsIn, eventsOut))
	started := make(chan error)
	go func() {
		// Linux kills the worker when the thread that started it ends, so this goroutine keeps its thread.
		runtime.LockOSThread()
		defer close(p.ended)
		defer output.Close()
		err := p.cmd.Start()
		started <- errors.Join(err, requestsIn.Close(), eventsOut.Close(), outputOut.Close())
		if err == nil {
			p.relay(output, w.Output)
			_ = p.cmd.Wait() // its state says how it ended
		}
	}()
	go func() {
		defer close(p.events)
		defer events.Close()
		for decoder := gob.NewDecoder(events); ; {
			var e event
			if decoder.Decode(&e) != nil {
				return
			}
			p.events <- e
		}
	}()
	if err := <-started; err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start a worker: %w", err), requests.Close())
	}
	return p, nil
}

// crashStarts begin the reports of Go's runtime and of the C library, which are of no use to a kernel's author beyond their first line.
var crashStarts = []string{"SIG", "fatal error:", "panic:", "unexpected fault address", "signal ", "runtime:",
	"malloc(", "free(", "corrupted ", "double free", "munmap_chunk("}

func (p *process) relay(output io.Reader, show func(string)) {
	lines := bufio.NewReader(output)
	for {
		data, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		line := string(data)
		for _, start := range crashStarts {
			if p.crash == "" && strings.HasPrefix(line, start) {
				p.crash = line
			}
		}
		if show != nil && (p.crash == "" || strings.HasPrefix(p.crash, "panic:")) {
			show(line)
		}
	}
}

func (p *process) ask(ctx context.Context, r request, notify func(string)) (reply, error) {
	_ = p.encoder.Encode(r) // a dead worker shows below, as the end of its events
	end := &workerEnd{}
	if len(r.Trials) > 0 {
		end.step.Doing = "starting the case"
	}
	var deadline <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			p.wrapped = false // there is no time for its report
			p.stop()
			return reply{}, ctx.Err()
		case <-deadline:
			p.stop()
			end.late = true
			return reply{}, end
		case e, open := <-p.events:
			switch {
			case !open:
				p.await(time.Second)
				p.stop()
				end.how = p.crash
				if end.how == "" && p.cmd.ProcessState != nil {
					end.how = p.cmd.ProcessState.String()
				}
				return reply{}, end
			case e.Step != nil:
				if end.step, deadline = *e.Step, nil; e.Step.Limit > 0 {
					deadline = time.After(e.Step.Limit)
				}
			case e.Reply != nil:
				return *e.Reply, nil
			case e.Err != "":
				return reply{}, errors.New(e.Err)
			default:
				notify(e.Note)
			}
		}
	}
}

// await waits a while for the worker to be gone.
func (p *process) await(limit time.Duration) {
	select {
	case <-p.ended:
	case <-time.After(limit):
	}
}

// stop kills the worker, which holds nothing that needs saving.
func (p *process) stop() {
	_ = p.requests.Close() // fails only when stop is called again
	if p.wrapped {
		p.await(10 * time.Second) // a wrapper reports when the worker has left by itself
	}
	select {
	case <-p.ended:
	default:
		kill(p.cmd.Process)
	}
	for range p.events { // closes when the worker is dead
	}
	<-p.ended
}

// workerEnd is a worker that died, or was killed for being late.
type workerEnd struct {
	step step
	late bool
	how  string
}

func (e *workerEnd) status() results.Status {
	if e.late {
		return results.Timeout
	}
	return results.Fault
}

func (e *workerEnd) Error() string {
	switch {
	case e.late && e.step.Timeout > 0:
		return fmt.Sprintf("the launch did not end within the timeout of %s", e.step.Timeout)
	case e.late:
		return fmt.Sprintf("%s took more than %s", e.step.Doing, e.step.Limit)
	case e.step.Doing == "":
		return fmt.Sprintf("the worker process died while loading the drivers (%s)", e.how)
	}
	return fmt.Sprintf("the process died while %s (%s)", e.step.Doing, e.how)
}
