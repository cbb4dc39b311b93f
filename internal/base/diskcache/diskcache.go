// Package diskcache keeps costly values in files. A cache that is missing, damaged or read-only only costs time.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/internal/base/version"
)

const (
	suffix = ".kernel"
	maxAge = 30 * 24 * time.Hour
)

// Get returns the value stored in a folder under key, or else what compute gives,
// which it stores if compute says to keep it. With no folder it only computes.
func Get[T any](folder, key string, compute func() (value T, keep bool, err error)) (T, error) {
	name := sha256.Sum256([]byte(version.String() + "\n" + key))
	path := filepath.Join(folder, hex.EncodeToString(name[:])+suffix)
	if data, err := os.ReadFile(path); folder != "" && err == nil && len(data) > sha256.Size {
		var value T
		if sha256.Sum256(data[sha256.Size:]) == [sha256.Size]byte(data) && gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&value) == nil {
			return value, nil
		}
	}
	value, keep, err := compute()
	var encoded bytes.Buffer
	if keep && folder != "" && os.MkdirAll(folder, 0o700) == nil && gob.NewEncoder(&encoded).Encode(value) == nil {
		_ = files.Replace(path, func(w io.Writer) error {
			sum := sha256.Sum256(encoded.Bytes())
			_, err := w.Write(append(sum[:], encoded.Bytes()...))
			return err
		})
	}
	return value, err
}

// Trim removes the values that were stored over a month ago.
func Trim(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == suffix && time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
