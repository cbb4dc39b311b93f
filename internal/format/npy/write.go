// Package npy reads and writes NumPy's .npy files.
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
	descr, shape := fmt.Sprintf("'%s'", dtype(t.Uniform())), fmt.Sprintf("(%d,)", count)
	if t.Uniform() == "" {
		var fields []string
		for _, lane := range t.Lanes {
			fields = append(fields, fmt.Sprintf("('%s', '%s')", lane.Name, dtype(lane.Kind)))
		}
		descr = "[" + strings.Join(fields, ", ") + "]"
	} else if len(t.Lanes) > 1 {
		shape = fmt.Sprintf("(%d, %d)", count, len(t.Lanes))
	}
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr, shape)
	text += strings.Repeat(" ", alignment-1-(len(magic)+2+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}

func dtype(k workload.Kind) string {
	class := "i"
	if k.Real() {
		class = "f"
	} else if k.Unsigned() {
		class = "u"
	}
	return fmt.Sprintf("<%s%d", class, k.Bytes())
}
