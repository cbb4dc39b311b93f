package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ErrBusy means that another process holds a file's lock.
var ErrBusy = errors.New("is being written by another run")

// A writer that only replaces a file holds its lock for an instant, which is worth waiting for.
const (
	lockAttempts = 10
	lockPause    = 10 * time.Millisecond
)

// A Lock is the sole right to write a file, until it is released or the process ends.
type Lock struct {
	path    string
	held    string // the file that carries the lock
	created bool   // held was made for the sake of the lock
	unlock  func()
}

// Journal returns the file to which a run appends on its way to path, and which carries path's lock.
// That is path itself, except for JSON, which cannot be appended to.
func Journal(path string) string {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return path + ".partial.csv"
	}
	return path
}

// Acquire locks a file, and creates its [Journal] if there is none.
// On a file system without locks, as on some clusters, it succeeds.
func Acquire(path string) (*Lock, error) {
	l := &Lock{path: path, held: Journal(path)}
	for range lockAttempts {
		f, err := os.OpenFile(l.held, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		l.created = err == nil
		if l.created {
			_ = f.Close() // nothing was written
		} else if _, missing := os.Lstat(l.held); missing != nil && !errors.Is(err, fs.ErrExist) {
			return nil, cannotWrite(path, err)
		}
		if unlock, ok := tryLock(l.held); ok {
			l.unlock = unlock
			return l, nil
		}
		time.Sleep(lockPause)
	}
	return nil, fmt.Errorf("%s %w", path, ErrBusy)
}

// Created reports whether the journal did not exist before.
func (l *Lock) Created() bool { return l.created }

// Replace is [Replace] for the lock's holder.
func (l *Lock) Replace(write func(io.Writer) error) error {
	draft, err := writeDraft(l.path, write)
	if err != nil {
		return err
	}
	return l.install(draft, l.path)
}

// RewriteJournal gives the journal new contents in one step, which outlasts a crash.
// It keeps the file's permissions, and any symbolic link to it.
func (l *Lock) RewriteJournal(text string) error {
	target, err := filepath.EvalSymlinks(l.held)
	if err != nil {
		return cannotWrite(l.held, err)
	}
	draft, err := writeDraft(target, writerOf(text))
	if err != nil {
		return err
	}
	if err := syncFile(draft); err != nil {
		return errors.Join(cannotWrite(l.held, err), os.Remove(draft))
	}
	if info, err := os.Stat(target); err == nil {
		_ = os.Chmod(draft, info.Mode()) // not every file system has permissions
	}
	return l.install(draft, target)
}

func syncFile(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// install renames draft to target. A lock stays with a file and not with its name, so draft is locked first.
func (l *Lock) install(draft, target string) error {
	unlockOld := l.unlock
	if unlockNew, ok := tryLock(draft); ok {
		l.unlock = func() {
			unlockNew()
			unlockOld()
		}
	}
	if err := os.Rename(draft, target); err != nil {
		_ = os.Remove(draft) // the first failure is the one to report
		return cannotWrite(target, err)
	}
	if target == l.held {
		l.created = false
	}
	return nil
}

// Release gives up the lock, and removes a journal that was made for it and is still empty.
func (l *Lock) Release() error {
	defer l.unlock()
	if info, err := os.Stat(l.held); l.created && err == nil && info.Size() == 0 {
		return os.Remove(l.held)
	}
	return nil
}
