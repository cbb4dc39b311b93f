package results

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/textfile"
)

// ErrTorn means that a file ends in the middle of a row, as after a crash.
// The rows before it are returned with this error.
var ErrTorn = errors.New("the last line is cut short")

// Read reads results in CSV or JSON. A CSV may have been through a spreadsheet: it may have a byte-order
// mark, another separator or decimal mark, moved or added columns, empty rows, and a title.
func Read(r io.Reader) ([]Row, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return readJSON([]byte(text))
	}
	s, err := openSheet(text)
	if err != nil {
		return nil, err
	}
	return s.rows()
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
	data, _ := os.ReadFile(path) // ReadFile says what is wrong with a file
	s, err := openSheet(textfile.Decode(data))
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
