package files

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// heldElsewhere takes the lock if it can. Windows' locks also stop readers, so it locks one byte far past the end.
func heldElsewhere(f *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{OffsetHigh: 1 << 30})
	return errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
