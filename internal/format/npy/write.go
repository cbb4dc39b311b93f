// Package npy reads and writes NumPy's .npy files, and reads its .npz archives.
package npy

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/workload"
)

// Header returns the start of a file of count elements, which their packed bytes follow.
// Vectors get a second axis, and structs of mixed kinds a structured dtype.
// It is written here because npyio can only write an array that is whole in memory.
func Header(t workload.Type, count int64) []byte {
	if hasAxis(t) {
		return header(t, fmt.Sprintf("(%d, %d)", count, len(t.Lanes)))
	}
	return header(t, fmt.Sprintf("(%d,)", count))
}

// ScalarHeader is [Header] for one value that is no array. A number has no axis at all.
func ScalarHeader(t workload.Type) []byte {
	if hasAxis(t) {
		return header(t, fmt.Sprintf("(%d,)", len(t.Lanes)))
	}
	return header(t, "()")
}

// hasAxis reports whether a type's lanes are an axis of the array.
func hasAxis(t workload.Type) bool { return t.Uniform() != "" && len(t.Lanes) > 1 }

func header(t workload.Type, shape string) []byte {
	const (
		start       = magic + "\x01\x00" // version 1.0
		lengthBytes = 2
		alignment   = 64
	)
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", describe(t), shape)
	used := len(start) + lengthBytes + len(text)
	text += strings.Repeat(" ", alignment-1-used%alignment) + "\n"
	prefix := binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text)))
	return append(prefix, text...)
}

// describe returns a type's dtype, in Python.
func describe(t workload.Type) string {
	if kind := t.Uniform(); kind != "" {
		return dtype(kind)
	}
	var fields []string
	for _, lane := range t.Lanes {
		fields = append(fields, fmt.Sprintf("('%s', %s)", lane.Name, dtype(lane.Kind)))
	}
	return "[" + strings.Join(fields, ", ") + "]"
}

func dtype(kind workload.Kind) string {
	f := fieldOf(kind)
	return fmt.Sprintf("'<%s%d'", f.class, f.bytes)
}
