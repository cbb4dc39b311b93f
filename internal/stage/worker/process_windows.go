package worker

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// attach hands a worker its two pipes and returns their handles. The worker
// gets a process group of its own, so that Ctrl-C reaches only its parent.
func attach(cmd *exec.Cmd, in, out *os.File) string {
	handles := []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())}
	for _, handle := range handles {
		// If this fails, starting the worker does.
		_ = syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: handles,
		CreationFlags:              syscall.CREATE_NEW_PROCESS_GROUP,
	}
	return fmt.Sprintf("%d,%d", handles[0], handles[1])
}

func kill(p *os.Process) {
	_ = p.Kill() // it may be gone already
}
