// Package files writes files so that neither a failure nor a second writer loses their contents.
package files

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrBusy means that another process holds a file's lock.
var ErrBusy = errors.New("is being written by another run")

// OpenLocked opens or creates a file for reading and writing, and locks it
// against other callers until it is closed or the process ends.
func OpenLocked(path string) (f *os.File, created bool, err error) {
	f, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	created = err == nil
	if errors.Is(err, fs.ErrExist) {
		f, err = os.OpenFile(path, os.O_RDWR, 0)
	}
	if err != nil {
		return nil, false, cannotWrite(path, err)
	}
	if heldElsewhere(f) {
		return nil, false, errors.Join(fmt.Errorf("%s %w", path, ErrBusy), f.Close())
	}
	return f, created, nil
}

// Replace writes a whole file. Until it has succeeded, any old contents stay.
func Replace(path string, write func(io.Writer) error) error {
	temporary := path + "." + rand.Text()[:8] + ".tmp"
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(path, err)
	}
	buffered := bufio.NewWriter(f)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if closing := f.Close(); err == nil {
		err = closing
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // the first failure is the one to report
		return cannotWrite(path, err)
	}
	return nil
}

func cannotWrite(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// WriteText is [Replace] for contents that are at hand.
func WriteText(path, text string) error {
	return Replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// Relative returns a path as seen from a folder, with forward slashes.
func Relative(folder, path string) string {
	from, _ := filepath.Abs(folder) // without a working directory, the path stays as it is
	to, _ := filepath.Abs(path)
	if rel, err := filepath.Rel(from, to); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}
