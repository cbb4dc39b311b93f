package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
// against other runs while it is open.
//
// Rows for a .json file go to the CSV journal FILE.partial.csv until Close
// exports them, so a killed run loses only its raw samples.
type Store struct {
	path    string
	csv     *os.File // the file itself, or the journal
	export  bool
	size    int64 // the bytes of csv that hold whole lines worth keeping
	created bool  // csv did not exist before
	added   bool
	rows    []Row
}

// OpenStore opens a .csv or .json results file. It changes no existing content until the first [Store.Append].
func OpenStore(path string, mode Mode) (*Store, error) {
	s := &Store{path: path}
	name := path
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
	case ".json":
		s.export, name = true, path+".partial.csv"
	default:
		return nil, fmt.Errorf("%s: a results file must end in .csv or .json", path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder", path)
	}
	var err error
	if s.csv, s.created, err = files.OpenLocked(name); err != nil {
		return nil, err
	}
	if err := s.load(mode); err != nil {
		return nil, errors.Join(err, s.discard())
	}
	return s, nil
}

func (s *Store) load(mode Mode) error {
	info, err := os.Stat(s.path)
	exported := s.export && err == nil && info.Size() > 0
	switch {
	case mode == CreateNew && exported:
		return fmt.Errorf("%s %w", s.path, ErrExists)
	case mode == CreateNew && !s.created:
		return fmt.Errorf("%s %w", s.csv.Name(), ErrExists)
	case mode != Resume:
		return nil
	}
	if exported {
		if s.rows, err = ReadFile(s.path); err != nil {
			return err
		}
	}
	if info, err = s.csv.Stat(); err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(s.csv, info.Size()))
	if err != nil || bytes.HasPrefix(header(), data) {
		return err
	}
	if !bytes.HasPrefix(data, header()) {
		if _, err := Read(bytes.NewReader(data)); err != nil && !errors.Is(err, ErrTorn) {
			return fmt.Errorf("%s: %w", s.csv.Name(), err)
		}
		return fmt.Errorf("%s was saved by another program or version, so rows cannot be added to it; `twinbench merge` rewrites it", s.csv.Name())
	}
	s.size = wholeLines(data)
	rows, err := readCSV(string(data[:s.size]))
	if err != nil {
		return fmt.Errorf("%s: %w", s.csv.Name(), err)
	}
	// A kill between the export and the journal's removal leaves rows in both.
	known := map[Identity]bool{}
	for i := range s.rows {
		known[s.rows[i].Identity()] = true
	}
	s.rows = append(s.rows, slices.DeleteFunc(rows, func(r Row) bool { return known[r.Identity()] })...)
	return nil
}

// wholeLines returns the length of data without a torn last record.
func wholeLines(data []byte) int64 {
	end, quoted := 0, false
	for i, b := range data {
		if b == '"' {
			quoted = !quoted
		} else if b == '\n' && !quoted {
			end = i + 1
		}
	}
	return int64(end)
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
	data := encode(rows)
	if s.size == 0 {
		data = append(header(), data...)
	}
	if !s.added {
		if err := s.cut(); err != nil {
			return err
		}
	}
	if _, err := s.csv.WriteAt(data, s.size); err != nil {
		_ = s.cut() // resuming drops a torn line too
		return err
	}
	s.size += int64(len(data))
	s.rows, s.added = append(s.rows, rows...), true
	return nil
}

// cut drops what follows the lines worth keeping.
func (s *Store) cut() error {
	if info, err := s.csv.Stat(); err != nil || info.Size() <= s.size {
		return err
	}
	return s.csv.Truncate(s.size)
}

// Close finishes the file. One that was made for this run and got no row is removed.
func (s *Store) Close() error {
	if len(s.rows) == 0 {
		return s.discard()
	}
	if !s.export {
		return errors.Join(s.cut(), s.csv.Sync(), s.csv.Close())
	}
	if err := files.Replace(s.path, func(w io.Writer) error { return WriteJSON(w, s.rows) }); err != nil {
		return errors.Join(fmt.Errorf("%w; the rows are in %s", err, s.csv.Name()), s.csv.Close())
	}
	s.created = true
	return s.discard()
}

func (s *Store) discard() error {
	err := s.csv.Close()
	if s.created {
		if removal := os.Remove(s.csv.Name()); !errors.Is(removal, fs.ErrNotExist) {
			err = errors.Join(err, removal)
		}
	}
	return err
}
