package npy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/workload"
)

// File is a .npy file, or a raw .bin file, whose numbers suit a type.
// Its header is read here because npyio reads neither structured dtypes nor Fortran order into a flat array.
type File struct {
	Count int64 // whole elements of the type

	path    string
	offset  int64
	shape   backend.Dims
	fortran bool
	fields  []field // of one item
	item    int64   // its bytes
}

// field is a number in an item of the file, or padding.
type field struct {
	class string // f, i, u or V
	bytes int64
	big   bool
}

var (
	descrKey   = regexp.MustCompile(`['"]descr['"]\s*:\s*(\[.*\]|['"][^'"]*['"])`)
	shapeKey   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	fortranKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	dtypeText  = regexp.MustCompile(`['"]([<>|=])([a-zA-Z])(\d*)[^'"]*['"](?:\s*,\s*\(([\d\s,]*)\))?`)
	number     = regexp.MustCompile(`\d+`)
)

// Open reads a file's header and holds it against a type.
func Open(path string, t workload.Type) (*File, error) {
	in, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return nil, err
	}
	f := &File{path: path}
	if strings.EqualFold(filepath.Ext(path), ".bin") {
		f.shape, f.fields, f.item = backend.Dims{info.Size()}, []field{{"u", 1, false}}, 1
	} else if err := f.readHeader(bufio.NewReader(in), t); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if want := (backend.Dims{f.shape.Product(), f.item}).Product(); info.Size()-f.offset != want {
		return nil, fmt.Errorf("%s has %d bytes of data, and its shape (%s) needs %d", path, info.Size()-f.offset, f.shape, want)
	}
	var packed int64
	for _, field := range f.numbers() {
		packed += field.bytes * f.shape.Product()
	}
	if f.Count = packed / t.PackedBytes(); packed%t.PackedBytes() != 0 {
		return nil, fmt.Errorf("%s holds %d bytes of numbers, which is not a whole number of %s", path, packed, t.Name)
	}
	return f, nil
}

func (f *File) numbers() []field {
	return slices.DeleteFunc(slices.Clone(f.fields), func(f field) bool { return f.class == "V" })
}

func dims(text string) (shape backend.Dims) {
	for _, digits := range number.FindAllString(text, -1) {
		n, _ := strconv.ParseInt(digits, 10, 64) // too large a number gives the largest, which no file's size matches
		shape = append(shape, n)
	}
	return shape
}

func (f *File) readHeader(r io.Reader, t workload.Type) error {
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:6]) != "\x93NUMPY" {
		return errors.New("it is not a .npy file, as numpy.save writes")
	}
	if f.offset = 10; start[6] > 1 { // later versions have a longer length
		f.offset = 12
		_, _ = io.ReadFull(r, start[10:]) // a short file fails below
	}
	header := make([]byte, min(binary.LittleEndian.Uint32(start[8:]), 1<<20))
	_, err := io.ReadFull(r, header)
	descr, shape := descrKey.FindSubmatch(header), shapeKey.FindSubmatch(header)
	if err != nil || descr == nil || shape == nil {
		return errors.New("its header is damaged")
	}
	f.offset, f.shape, f.fortran = f.offset+int64(len(header)), dims(string(shape[1])), fortranKey.Match(header)
	for _, m := range dtypeText.FindAllStringSubmatch(string(descr[1]), -1) {
		one, repeat := field{m[2], dims(m[3]).Product(), m[1] == ">"}, dims(m[4]).Product()
		if one.class == "c" { // a complex number is two reals
			one.class, one.bytes, repeat = "f", one.bytes/2, backend.Dims{repeat, 2}.Product()
		}
		if max(repeat, one.bytes, int64(len(f.fields))) > 1<<12 {
			return errors.New("its dtype is too large")
		}
		f.fields, f.item = append(f.fields, slices.Repeat([]field{one}, int(repeat))...), f.item+repeat*one.bytes
	}
	return f.suit(t)
}

// suit checks that the file's numbers, repeated, are the type's lanes, repeated.
func (f *File) suit(t workload.Type) error {
	numbers := f.numbers()
	if len(numbers) == 0 {
		return errors.New("its dtype holds no numbers")
	}
	for i := range len(numbers) * len(t.Lanes) {
		have, kind := numbers[i%len(numbers)], t.Lanes[i%len(t.Lanes)].Kind
		want := field{class: dtype(kind)[1:2], bytes: kind.Bytes()}
		// C has no float16 or bool here, so they travel as integers of their size.
		bits := !kind.Real() && (have.class == "b" || have.class == "f" && have.bytes == 2)
		if have.bytes != want.bytes || have.class != want.class && !bits {
			return fmt.Errorf("its dtype is %s, and %s needs %s; save it with astype(numpy.%s)", have, t.Name, want, want)
		}
	}
	return nil
}

func (f field) String() string {
	if name, ok := map[string]string{"f": "float", "i": "int", "u": "uint"}[f.class]; ok {
		return fmt.Sprint(name, 8*f.bytes)
	} else if f.class == "b" {
		return "bool"
	}
	return fmt.Sprintf("%s%d, which is not a number", f.class, f.bytes)
}

// Read returns the elements packed, little-endian, and in the order of NumPy's ravel().
func (f *File) Read() ([]byte, error) {
	in, err := textfile.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data := make([]byte, f.shape.Product()*f.item)
	if _, err := in.ReadAt(data, f.offset); err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	if f.fortran && len(f.shape) > 1 {
		data = f.transposed(data)
	}
	if !slices.ContainsFunc(f.fields, func(f field) bool { return f.big || f.class == "V" }) {
		return data, nil
	}
	packed := data[:0]
	for rest := data; len(rest) > 0; {
		for _, field := range f.fields {
			if field.big {
				slices.Reverse(rest[:field.bytes])
			}
			if field.class != "V" {
				packed = append(packed, rest[:field.bytes]...)
			}
			rest = rest[field.bytes:]
		}
	}
	return packed, nil
}

// transposed turns items in Fortran's order into C's.
func (f *File) transposed(data []byte) []byte {
	out := make([]byte, len(data))
	for from := range f.shape.Product() {
		to, rest := int64(0), from
		for _, side := range f.shape {
			to, rest = to*side+rest%side, rest/side
		}
		copy(out[to*f.item:][:f.item], data[from*f.item:])
	}
	return out
}
