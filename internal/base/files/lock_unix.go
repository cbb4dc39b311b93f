//go:build !windows

package files

import (
	"errors"
	"os"
	"syscall"
)

// heldElsewhere takes the lock if it can. On a file system without locks, as on some clusters, the run goes ahead.
func heldElsewhere(f *os.File) bool {
	return errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
