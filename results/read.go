package results

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/internal/base/units"
)

const (
	maxFileBytes   = 16 << 30  // 8 KiB a row for the largest sweep on two devices
	maxStreamBytes = 512 << 20 // a stream's size shows only once it is in memory
	headBytes      = 1 << 20   // enough to tell a results file from any other
)

// ErrTorn means that a file ends in the middle of a row, as after a crash.
// The rows before it are returned with this error.
var ErrTorn = errors.New("the last line is cut short")

// Read reads results in CSV or JSON. A CSV may have been through a spreadsheet: it may have a byte-order
// mark, another separator or decimal mark, moved or added columns, empty rows, and a title.
//
// It takes up to 16 GiB from a file or a reader with a Size method, and up to 512 MiB from any other reader.
func Read(r io.Reader) ([]Row, error) { return read(r, maxStreamBytes) }

func read(r io.Reader, streamLimit int64) ([]Row, error) {
	size, known := sizeOf(r)
	if err := checkSize(size); err != nil {
		return nil, err
	}
	in := bufio.NewReaderSize(r, headBytes)
	head, err := readHead(in)
	if err != nil {
		return nil, err
	}
	parse := readJSON
	if !strings.HasPrefix(strings.TrimSpace(head), "{") {
		if _, err := findHeader(head); err != nil {
			return nil, err
		}
		parse = readCSV
	}
	if known {
		return parse(in)
	}
	// Parsing takes far longer than reading, so a stream must end before it starts.
	data, err := io.ReadAll(io.LimitReader(in, streamLimit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > streamLimit {
		return nil, fmt.Errorf("it is over the limit of %s for results from a pipe: save it as a file",
			units.Bytes(streamLimit))
	}
	return parse(bytes.NewReader(data))
}

func readCSV(r io.Reader) ([]Row, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	s, err := openSheet(textfile.Decode(data))
	if err != nil {
		return nil, err
	}
	return s.rows()
}

func sizeOf(r io.Reader) (size int64, known bool) {
	switch r := r.(type) {
	case interface{ Size() int64 }:
		return r.Size(), true
	case fs.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}

func checkSize(size int64) error {
	if size > maxFileBytes {
		return fmt.Errorf("it has %s, over the limit of %s for a results file",
			units.Bytes(size), units.Bytes(maxFileBytes))
	}
	return nil
}

// readHead returns the text at the start of a file, and leaves it to be read again.
func readHead(in *bufio.Reader) (string, error) {
	data, err := in.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	return decode(data)
}

// decode returns a file's text, or says why it is not the text of a results file.
func decode(data []byte) (string, error) {
	text := textfile.Decode(data)
	switch {
	case text == "":
		return "", errors.New("it is empty, as after a run that was killed before its first row")
	case strings.HasPrefix(text, "PK\x03\x04"):
		return "", errors.New("it is a spreadsheet's own format, or an archive: save it as CSV")
	case strings.Contains(text[:min(len(text), 16)], "\x00"):
		return "", errors.New(`it has zero bytes, as UTF-16 without a byte-order mark does: save it as "CSV UTF-8"`)
	}
	return text, nil
}

// ReadFile is [Read] for a named file.
func ReadFile(path string) ([]Row, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rows, err := Read(f)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return rows, err
}

// AddedColumns returns the columns of a results CSV that are not the format's, which [Read] leaves out.
func AddedColumns(path string) []string {
	f, err := textfile.Open(path)
	if err != nil {
		return nil // ReadFile says what is wrong with a file
	}
	defer f.Close()
	head, _ := readHead(bufio.NewReaderSize(f, headBytes))
	s, err := openSheet(head)
	if err != nil {
		return nil
	}
	var added []string
	for place, name := range s.names {
		if name != "" && !slices.Contains(s.places, place) {
			added = append(added, name)
		}
	}
	return added
}
