// Package textfile reads text as editors and spreadsheets save it.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/twinbench/twinbench/internal/base/units"
)

// Decode returns UTF-8 with no byte-order mark and with \n ending each line.
// It takes UTF-8, UTF-16 and, for what is neither, Windows-1252.
func Decode(data []byte) string {
	var from encoding.Encoding
	switch start := string(data[:min(2, len(data))]); {
	case start == "\xff\xfe" || len(start) == 2 && start[0] != 0 && start[1] == 0:
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case start == "\xfe\xff" || len(start) == 2 && start[0] == 0 && start[1] != 0:
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data) && !strings.HasPrefix(string(data), "\ufeff"):
		from = charmap.Windows1252
	}
	if from != nil {
		data, _ = from.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	}
	text := strings.TrimLeft(string(data), "\ufeff")
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
	}
	return text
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
	} else if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is over the limit of %s", path, units.Bytes(limit))
	}
	return Decode(data), nil
}

// Open opens an ordinary file. It refuses a pipe or a device, which could block or never end.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w", path, cause.Err)
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("cannot read %s: it is not an ordinary file", path)
	}
	return os.Open(path)
}
