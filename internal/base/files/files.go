// Package files writes files so that neither a failure nor a second writer loses their contents.
package files

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes a whole file. Until it has succeeded, any old contents stay.
// It gives [ErrBusy] for a file whose [Lock] another holds.
func Replace(path string, write func(io.Writer) error) error {
	draft, err := writeDraft(path, write)
	if err != nil {
		return err
	}
	lock, err := Acquire(path)
	if err != nil {
		return errors.Join(err, os.Remove(draft))
	}
	return errors.Join(lock.install(draft, path), lock.Release())
}

// WriteText is [Replace] for contents that are at hand.
func WriteText(path, text string) error { return Replace(path, writerOf(text)) }

func writerOf(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// writeDraft writes a new file beside path, and returns its name.
func writeDraft(path string, write func(io.Writer) error) (string, error) {
	draft := path + "." + rand.Text()[:8] + ".tmp"
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", cannotWrite(path, err)
	}
	buffered := bufio.NewWriter(f)
	if err := cmp.Or(write(buffered), buffered.Flush(), f.Close()); err != nil {
		_ = os.Remove(draft) // the first failure is the one to report
		return "", cannotWrite(path, err)
	}
	return draft, nil
}

func cannotWrite(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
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
