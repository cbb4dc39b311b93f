//go:build !windows

package files

import (
	"errors"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// tryLock locks the file itself, as every release does. It fails only where another writer is at work.
func tryLock(path string) (unlock func(), ok bool) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	unlock = func() { _ = lock.Unlock() } // the process's end would do it too
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, false // its last holder has just removed it
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return unlock, true // a broken link has no writer, and opening a pipe would block
	}
	locked, err := lock.TryLock()
	if err != nil {
		return unlock, !errors.Is(err, fs.ErrNotExist) // else the file system has no locks
	}
	if !locked {
		return nil, false
	}
	if !stillAt(path, lock) {
		unlock()
		return nil, false
	}
	if shutsOutItsHolder(path) {
		unlock()
	}
	return unlock, true
}

// stillAt reports whether the locked file is the one at path, which its last holder may have replaced meanwhile.
func stillAt(path string, lock *flock.Flock) bool {
	held, _ := lock.Stat() // a file that cannot be examined is the same as no other
	named, _ := os.Stat(path)
	return os.SameFile(held, named)
}

// shutsOutItsHolder reports whether the lock stops every other descriptor, as on an SMB share.
// Such a file system counts as one without locks.
func shutsOutItsHolder(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = f.Read(make([]byte, 1))
	return errors.Is(err, fs.ErrPermission)
}
