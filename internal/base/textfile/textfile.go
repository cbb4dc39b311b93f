// Package textfile reads text as editors and spreadsheets save it.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/twinbench/twinbench/internal/base/units"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode returns a file's text, with no byte-order mark and with \n ending each line.
// A mark says that the file is UTF-16. Any other bytes stay as they are, whether or not they are UTF-8.
func Decode(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot read
	return lineEnds.Replace(strings.TrimLeft(string(text), "\ufeff"))
}

// Read reads and decodes a file of at most limit bytes.
func Read(path string, limit int64) (string, error) {
	f, err := Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is over the limit of %s", path, units.Bytes(limit))
	}
	return Decode(data), nil
}

// Open opens an ordinary file. It refuses a pipe or a device, which could block or never end.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, cause.Err)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read %s: it is not an ordinary file", path)
	}
	return os.Open(path)
}
