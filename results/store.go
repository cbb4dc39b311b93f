package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/twinbench/twinbench/internal/base/files"
)

// Mode says what to do with a results file that already exists.
type Mode int

// The modes.
const (
	CreateNew Mode = iota // refuse it
	Replace               // replace it, once there is a first row
	Resume                // keep its rows and add to them
)

// ErrExists is what [CreateNew] gives for a file that exists.
var ErrExists = errors.New("already exists")

// ErrBusy means that another run has the file open.
var ErrBusy = files.ErrBusy

// A Store is a results file that rows reach as they finish. It is locked
// against other writers while it is open.
//
// Rows for a .json file go to the CSV journal FILE.partial.csv until Close
// exports them, so a killed run loses only its raw samples.
type Store struct {
	path    string
	journal string // the CSV that rows are appended to: path itself, unless that is JSON
	lock    *files.Lock
	csv     *os.File
	layout  *layout
	rewrite string // what the journal must hold before rows fit it, if it does not yet
	size    int64  // the bytes of the journal that hold whole lines worth keeping
	added   bool
	rows    []Row
}

// OpenStore opens a .csv or .json results file. It changes no existing content until the first [Store.Append].
func OpenStore(path string, mode Mode) (*Store, error) {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".csv" && ext != ".json" {
		return nil, fmt.Errorf("%s: a results file must end in .csv or .json", path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder", path)
	}
	lock, err := files.Acquire(path)
	if err != nil {
		return nil, err
	}
	s := &Store{path: path, journal: files.Journal(path), lock: lock, layout: plain}
	if err := s.openJournal(); err != nil {
		return nil, errors.Join(err, lock.Release())
	}
	if err := s.load(mode); err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

func (s *Store) openJournal() (err error) {
	s.csv, err = os.OpenFile(s.journal, os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", s.journal, errors.Unwrap(err))
	}
	return nil
}

func (s *Store) exports() bool { return s.journal != s.path }

func (s *Store) load(mode Mode) error {
	info, err := os.Stat(s.path)
	exported := s.exports() && err == nil && info.Size() > 0
	switch {
	case mode == CreateNew && exported:
		return fmt.Errorf("%s %w", s.path, ErrExists)
	case mode == CreateNew && !s.lock.Created():
		return fmt.Errorf("%s %w", s.journal, ErrExists)
	case mode != Resume:
		return nil
	case exported:
		s.rows, err = ReadFile(s.path)
		if err != nil {
			return err
		}
	}
	if err := s.resumeJournal(); err != nil {
		return fmt.Errorf("%s: %w", s.journal, err)
	}
	return nil
}

// resumeJournal reads the journal's rows, and finds how to add to them.
func (s *Store) resumeJournal() error {
	info, err := s.csv.Stat()
	if err != nil {
		return err
	}
	if err := checkSize(info.Size()); err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(s.csv, info.Size()))
	if err != nil || strings.HasPrefix(plainHeader, string(data)) {
		return err
	}
	r, err := resume(data)
	if err != nil {
		return err
	}
	s.layout = r.layout
	s.size = int64(len(r.text))
	if !strings.HasPrefix(string(data), r.text) {
		s.rewrite = r.text
	}
	// A kill between the export and the journal's removal leaves rows in both.
	exported := map[Identity]bool{}
	for i := range s.rows {
		exported[s.rows[i].Identity()] = true
	}
	for _, row := range r.rows {
		if !exported[row.Identity()] {
			s.rows = append(s.rows, row)
		}
	}
	return nil
}

// Path returns the file's name.
func (s *Store) Path() string { return s.path }

// Rows returns the rows that were resumed and those added since.
func (s *Store) Rows() []Row { return s.rows }

// Append writes rows in one piece. If that fails, as on a full disk, the file keeps just its earlier rows.
func (s *Store) Append(rows ...Row) error {
	if len(rows) == 0 {
		return nil
	}
	if !s.added {
		if err := s.prepare(); err != nil {
			return err
		}
	}
	data := s.layout.encode(rows)
	if s.size == 0 {
		data = append([]byte(plainHeader), data...)
	}
	if _, err := s.csv.WriteAt(data, s.size); err != nil {
		_ = s.cut() // resuming drops a torn line too
		return err
	}
	s.size += int64(len(data))
	s.rows = append(s.rows, rows...)
	s.added = true
	return nil
}

// prepare makes the journal end where the first new row belongs.
func (s *Store) prepare() error {
	if s.rewrite == "" {
		return s.cut()
	}
	_ = s.csv.Close() // nothing was written, and Windows replaces no file that is open
	if err := cmp.Or(s.lock.RewriteJournal(s.rewrite), s.openJournal()); err != nil {
		return err
	}
	s.rewrite = ""
	return nil
}

// cut drops what follows the lines worth keeping.
func (s *Store) cut() error {
	if s.rewrite != "" {
		return nil // size is that of other contents
	}
	if info, err := s.csv.Stat(); err != nil || info.Size() <= s.size {
		return err
	}
	return s.csv.Truncate(s.size)
}

// Close finishes the file. One that was made for this run and got no row is removed.
func (s *Store) Close() error {
	if len(s.rows) == 0 {
		return s.release()
	}
	if !s.exports() {
		return errors.Join(s.cut(), s.csv.Sync(), s.release())
	}
	if err := s.lock.Replace(func(w io.Writer) error { return WriteJSON(w, s.rows) }); err != nil {
		return errors.Join(fmt.Errorf("%w; the rows are in %s", err, s.journal), s.release())
	}
	return errors.Join(s.csv.Close(), os.Remove(s.journal), s.lock.Release())
}

func (s *Store) release() error { return errors.Join(s.csv.Close(), s.lock.Release()) }
