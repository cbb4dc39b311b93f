package dl

import (
	"sync"
	"syscall"
	"unsafe"
)

// action is the kernel's struct sigaction, kept opaque.
type action [4]uint64

// guarded are the signals that Go handles and that NVRTC or PoCL's LLVM take over.
var guarded = [...]syscall.Signal{
	syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT,
	syscall.SIGBUS, syscall.SIGUSR1, syscall.SIGSEGV, syscall.SIGUSR2, syscall.SIGPIPE, syscall.SIGTERM,
}

var guard struct {
	sync.Mutex
	depth int
	saved [len(guarded)]action
}

// GuardSignals notes the process's signal handlers and returns a function that
// puts them back. Compilers replace them, or reinstall them without
// SA_ONSTACK, after which a signal crashes Go. Calls may overlap.
func GuardSignals() (restore func()) {
	guard.Lock()
	defer guard.Unlock()
	guard.depth++
	if guard.depth == 1 {
		for i, signal := range guarded {
			sigaction(signal, nil, &guard.saved[i])
		}
	}
	return func() {
		guard.Lock()
		defer guard.Unlock()
		guard.depth--
		for i, signal := range guarded {
			sigaction(signal, &guard.saved[i], nil)
		}
	}
}

// sigaction cannot fail: its signals and addresses are valid.
func sigaction(signal syscall.Signal, set, old *action) {
	const maskBytes = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), maskBytes, 0, 0)
}
