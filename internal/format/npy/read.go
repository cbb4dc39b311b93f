package npy

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
)

// File is a .npy file, an array in a .npz file, or a raw .bin file, whose numbers suit a type.
// Its header is read here because npyio reads neither structured dtypes nor Fortran order into a flat array.
type File struct {
	Count int64 // whole elements of the type

	path    string
	offset  int64
	shape   backend.Dims
	fortran bool
	fields  []field // of one item
	item    int64   // its bytes
	visited int     // the parts of its dtype that have been read

	typ, stored workload.Type // what is asked for, and the same with the file's kinds
}

// Open reads a file's header and holds it against a type. An array in an archive is named as in "data.npz:x".
func Open(path string, t workload.Type) (*File, error) {
	in, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	f := &File{path: path, typ: t, stored: t}
	if file, _ := SplitName(path); strings.EqualFold(filepath.Ext(file), ".bin") {
		f.shape = backend.Dims{size}
		f.addField(field{class: classUint, bytes: 1})
	} else if err := f.readHeader(bufio.NewReader(in), t); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if have := size - f.offset; have != f.dataBytes() {
		return nil, fmt.Errorf("%s has %d bytes of data, and its shape (%s) needs %d",
			path, have, f.shape, f.dataBytes())
	}
	var packed int64
	for _, number := range f.numbers() {
		packed += number.bytes * f.shape.Product()
	}
	if packed%f.stored.PackedBytes() != 0 {
		return nil, fmt.Errorf("%s holds %d bytes of numbers, which is not a whole number of %s", path, packed, t.Name)
	}
	f.Count = packed / f.stored.PackedBytes()
	return f, nil
}

func (f *File) dataBytes() int64 { return backend.Dims{f.shape.Product(), f.item}.Product() }

// Read returns the elements packed, little-endian, and in the order of NumPy's ravel().
func (f *File) Read() ([]byte, error) {
	in, _, err := open(f.path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data, err := f.readData(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	if f.fortran && len(f.shape) > 1 {
		data = f.transposed(data)
	}
	if slices.ContainsFunc(f.fields, func(f field) bool { return f.big || f.isPadding() }) {
		data = f.pack(data)
	}
	return lanes.Convert(data, f.stored, f.typ), nil
}

func (f *File) readData(in io.Reader) ([]byte, error) {
	if _, err := io.CopyN(io.Discard, in, f.offset); err != nil {
		return nil, err
	}
	data := make([]byte, f.dataBytes())
	if _, err := io.ReadFull(in, data); err != nil {
		return nil, err
	}
	_, err := io.Copy(io.Discard, in) // an archive's checksum is tested at the end
	return data, err
}

// pack drops the padding and turns the big-endian numbers round, in place.
func (f *File) pack(data []byte) []byte {
	packed := data[:0]
	for rest := data; len(rest) > 0; {
		for _, field := range f.fields {
			if field.big {
				slices.Reverse(rest[:field.bytes])
			}
			if !field.isPadding() {
				packed = append(packed, rest[:field.bytes]...)
			}
			rest = rest[field.bytes:]
		}
	}
	return packed
}

// transposed turns items in Fortran's order into C's.
func (f *File) transposed(data []byte) []byte {
	out := make([]byte, len(data))
	for from := range f.shape.Product() {
		var to int64
		rest := from
		for _, side := range f.shape {
			to = to*side + rest%side
			rest /= side
		}
		copy(out[to*f.item:][:f.item], data[from*f.item:])
	}
	return out
}
