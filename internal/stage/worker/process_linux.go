package worker

import "syscall"

// dieWithParent ends even a worker that is too damaged to notice its pipe closing.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
