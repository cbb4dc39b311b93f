package reference

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// workspace is a temporary folder and the processes that use it. Neither outlives this process.
type workspace struct {
	folder  string
	janitor *janitor
}

func newWorkspace() (*workspace, error) {
	folder, err := os.MkdirTemp("", "twinbench-reference-")
	if err != nil {
		return nil, fmt.Errorf("the reference needs a temporary folder: %w", err)
	}
	folder, _ = filepath.Abs(folder) // it has just been made there
	return &workspace{folder: folder, janitor: startJanitor(folder)}, nil
}

func (w *workspace) path(name string) string { return filepath.Join(w.folder, name) }

func (w *workspace) close() {
	_ = os.RemoveAll(w.folder) // the janitor tries again
	w.janitor.dismiss()
}

var errLate = errors.New("it did not end in time")

// run runs a process to its end, and then ends all that it has started. A limit of 0 is none.
func (w *workspace) run(ctx context.Context, cmd *exec.Cmd, limit time.Duration) error {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errLate)
		defer cancel()
	}
	cmd.WaitDelay = time.Second // for a child of its own that keeps its output open
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	w.janitor.watch(cmd.Process)
	defer w.janitor.watch(nil)
	defer kill(cmd.Process)
	stop := context.AfterFunc(ctx, func() { kill(cmd.Process) })
	defer stop()

	err := cmd.Wait()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}

// runProgram runs a user's program, and makes a bad end its fault.
func (w *workspace) runProgram(ctx context.Context, cmd *exec.Cmd, limit Limit) (*tail, error) {
	output := new(tail)
	cmd.Stdout = output
	cmd.Stderr = output
	err := w.run(ctx, cmd, limit.Duration)
	if errors.Is(err, errLate) {
		late := fmt.Errorf("did not end within %s; %s%s", limit.Duration, limit.Advice, output.lastWords())
		return output, &workload.ReferenceError{Status: results.Timeout, Err: late}
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return output, faultf("%s%s", ending(exit.ProcessState), output.lastWords())
	}
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("cannot start the reference: %w", err)
	}
	return output, err
}

// tail keeps the end of a program's output.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4 << 10
	t.data = append(t.data, p...)
	if len(t.data) > 2*kept {
		t.data = append(t.data[:0], t.data[len(t.data)-kept:]...)
	}
	return len(p), nil
}

// lastWords returns the last lines as the end of a message, or "".
func (t *tail) lastWords() string {
	const maxLines, maxLength = 3, 400
	var lines []string
	for line := range strings.Lines(string(t.data)) {
		words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
		line = strings.Join(words, " ")
		if strings.Trim(line, "^~ ") != "" { // such a line only points into the one before
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return ""
	}
	text := []rune(strings.Join(lines[max(len(lines)-maxLines, 0):], " | "))
	return "; its last words: " + string(text[max(len(text)-maxLength, 0):])
}
