//go:build !windows

package worker

import (
	"os"
	"os/exec"
	"syscall"
)

// attach hands a worker its two pipes and returns their descriptors there. The
// worker gets a process group of its own, so that Ctrl-C reaches only its parent.
func attach(cmd *exec.Cmd, in, out *os.File) string {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	return "3,4"
}

// kill ends a worker's whole group, which includes any wrapper and compiler.
func kill(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // it may be gone already
}
