package npy

import (
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

const (
	magic          = "\x93NUMPY"
	maxHeaderBytes = 1 << 20
)

var (
	descrKey   = regexp.MustCompile(`['"]descr['"]\s*:\s*(\[.*\]|['"][^'"]*['"])`)
	shapeKey   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	fortranKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	number     = regexp.MustCompile(`\d+`)
)

func (f *File) readHeader(r io.Reader, t workload.Type) error {
	header, err := f.readHeaderText(r)
	if err != nil {
		return err
	}
	descr := descrKey.FindStringSubmatch(header)
	shape := shapeKey.FindStringSubmatch(header)
	if descr == nil || shape == nil {
		return errDamaged
	}
	f.shape = dims(shape[1])
	f.fortran = fortranKey.MatchString(header)
	if err := f.readDtype(descr[1]); err != nil {
		return err
	}
	return f.suit(t)
}

var errDamaged = errors.New("its header is damaged")

// readHeaderText returns the header's Python dictionary, and notes where the data starts.
func (f *File) readHeaderText(r io.Reader) (string, error) {
	var start struct {
		Magic        [len(magic)]byte
		Major, Minor uint8
	}
	if err := binary.Read(r, binary.LittleEndian, &start); err != nil || string(start.Magic[:]) != magic {
		return "", errors.New("it is not a .npy file, as numpy.save writes")
	}
	lengthBytes := 2
	if start.Major > 1 {
		lengthBytes = 4
	}
	var length [4]byte
	if _, err := io.ReadFull(r, length[:lengthBytes]); err != nil {
		return "", errDamaged
	}
	text := make([]byte, min(binary.LittleEndian.Uint32(length[:]), maxHeaderBytes))
	if _, err := io.ReadFull(r, text); err != nil {
		return "", errDamaged
	}
	f.offset = int64(binary.Size(start) + lengthBytes + len(text))
	return string(text), nil
}

func (f *File) addField(one field) {
	f.fields = append(f.fields, one)
	f.item += one.bytes
}

func (f *File) numbers() []field {
	return slices.DeleteFunc(slices.Clone(f.fields), field.isPadding)
}

func dims(text string) backend.Dims {
	var shape backend.Dims
	for _, digits := range number.FindAllString(text, -1) {
		n, _ := strconv.ParseInt(digits, 10, 64) // too large a number gives the largest, which no file's size matches
		shape = append(shape, n)
	}
	return shape
}
