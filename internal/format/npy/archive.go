package npy

import (
	"archive/zip"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/textfile"
)

var archiveName = regexp.MustCompile(`(?i)^(.*\.npz)(?::([^/\\]*))?$`)

// IsArchive reports whether a name is that of a .npz file, or of an array in one.
func IsArchive(name string) bool { return archiveName.MatchString(name) }

// SplitName takes a name such as "data.npz:x" apart. Any other has no array.
func SplitName(name string) (file, array string) {
	if m := archiveName.FindStringSubmatch(name); m != nil {
		return m[1], m[2]
	}
	return name, ""
}

// Arrays returns the names of the arrays in a .npz file, or nil if it cannot be read.
func Arrays(path string) []string {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil
	}
	defer archive.Close()
	return arrayNames(&archive.Reader)
}

func arrayNames(archive *zip.Reader) []string {
	var names []string
	for _, f := range archive.File {
		names = append(names, strings.TrimSuffix(f.Name, ".npy"))
	}
	return names
}

// open returns the bytes of a file or of an array in an archive, and their number.
func open(name string) (io.ReadCloser, int64, error) {
	path, array := SplitName(name)
	file, err := textfile.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	if !IsArchive(name) {
		return file, info.Size(), nil
	}
	member, size, err := openArray(io.NewSectionReader(file, 0, info.Size()), path, array)
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return readCloser{Reader: member, Closer: file}, size, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// openArray opens the named array or, if the name is empty, the only one.
func openArray(file *io.SectionReader, path, array string) (io.Reader, int64, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, 0, fmt.Errorf("%s is not a .npz file, as numpy.savez writes", path)
	}
	names := arrayNames(archive)
	i := slices.Index(names, array)
	switch {
	case len(names) == 0:
		return nil, 0, fmt.Errorf("%s holds no array", path)
	case array == "" && len(names) == 1:
		i = 0
	case array == "":
		return nil, 0, fmt.Errorf("%s holds the arrays %s; name one, as in %[1]s:%[3]s",
			path, strings.Join(names, ", "), names[0])
	case i < 0:
		return nil, 0, fmt.Errorf("%s has no array %s; it holds %s", path, array, strings.Join(names, ", "))
	}
	member, err := archive.File[i].Open()
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	return member, int64(archive.File[i].UncompressedSize64), nil
}
