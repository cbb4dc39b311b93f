package worker

import "syscall"

// dieWithParent has no help from the kernel here; the worker ends when its pipe closes.
func dieWithParent(*syscall.SysProcAttr) {}
