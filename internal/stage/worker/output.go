package worker

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"sync"
)

// crashStarts begin the reports of Go's runtime and of the C library,
// which are of no use to a kernel's author beyond their first line.
var crashStarts = []string{
	"SIG", "fatal error:", "panic:", "unexpected fault address", "signal ", "runtime:",
	"malloc(", "free(", "corrupted ", "double free", "munmap_chunk(",
}

// mostHeld is far more lines than a crash report has.
const mostHeld = 10_000

// output relays what a worker prints. Kernels print to stdout, which is never taken for a crash.
// What looks like a crash report on stderr is held back until it is known whether the worker died.
type output struct {
	show func(line string) // may be nil

	mu   sync.Mutex
	held []string
}

// relay returns when both streams have ended.
func (o *output) relay(stdout, stderr io.Reader) {
	var streams sync.WaitGroup
	streams.Go(func() { o.eachLine(stdout, o.print) })
	streams.Go(func() { o.eachLine(stderr, o.printOrHold) })
	streams.Wait()
}

func (o *output) eachLine(stream io.Reader, take func(string)) {
	lines := bufio.NewReader(stream)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		o.mu.Lock()
		take(string(line))
		o.mu.Unlock()
	}
}

func (o *output) print(line string) {
	if o.show != nil {
		o.show(line)
	}
}

func (o *output) printOrHold(line string) {
	startsCrash := slices.ContainsFunc(crashStarts, func(start string) bool { return strings.HasPrefix(line, start) })
	if o.held == nil && !startsCrash {
		o.print(line)
		return
	}
	o.held = append(o.held, line)
	if len(o.held) > mostHeld {
		o.release()
	}
}

// release prints the lines that were held back for no crash. Outside relay, call it only once that has returned.
func (o *output) release() {
	for _, line := range o.held {
		o.print(line)
	}
	o.held = nil
}

// crash returns the first line of a dead worker's crash report, or "".
// It drops the rest, unless that is a panic, which is a mistake in Go code.
func (o *output) crash() string {
	if o.held == nil {
		return ""
	}
	first := o.held[0]
	if strings.HasPrefix(first, "panic:") {
		o.release()
	}
	o.held = nil
	return first
}
