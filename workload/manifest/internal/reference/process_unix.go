//go:build !windows

package reference

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// isolate gives a process a group of its own, and keeps a worker's two pipes from it.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.ExtraFiles = []*os.File{nil, nil}
}

// kill ends a process's whole group.
func kill(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // it may be gone already
}

func ending(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return fmt.Sprintf("crashed with %s (%s)", unix.SignalName(status.Signal()), status.Signal())
	}
	return fmt.Sprintf("ended with exit status %d", state.ExitCode())
}

// writeExecutable keeps other goroutines from forking meanwhile: a child's copy of the file would make it "busy".
func writeExecutable(path string, data []byte) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, data, 0o700)
}

// janitor is a shell that cleans up when its input ends, as it does however this process dies.
// A worker is ended by SIGKILL, so it cannot do that itself.
type janitor struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

// janitorScript reads the process group to end, of which the last line counts.
const janitorScript = `trap '' HUP INT TERM
while read -r line; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`

// startJanitor returns nil on a machine without a shell, where only an orderly end cleans up.
func startJanitor(folder string) *janitor {
	cmd := exec.Command("/bin/sh", "-c", janitorScript, "janitor", folder)
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &janitor{cmd: cmd, input: input}
}

// watch names the process that is running, or nil.
func (j *janitor) watch(p *os.Process) {
	switch {
	case j == nil:
	case p == nil:
		fmt.Fprintln(j.input)
	default:
		fmt.Fprintln(j.input, p.Pid)
	}
}

func (j *janitor) dismiss() {
	if j != nil {
		j.input.Close()
		_ = j.cmd.Wait() // there is no one else to clean up
	}
}
