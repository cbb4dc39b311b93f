package verify

import (
	"fmt"
	"io"

	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/internal/kit/chunk"
	"github.com/twinbench/twinbench/workload"
)

// save writes the job's inputs and outputs. A buffer that is updated in place also gets a file NAME-before.
func (v *Verifier) save() error {
	for _, b := range v.job.Buffers {
		if b.Role == workload.Scratch || b.TotalOf != "" {
			continue
		}
		if err := writeArray(v.options.SavePath(b.Name), b.Buffer, b.Scan); err != nil {
			return err
		}
		if b.Role != workload.InOut {
			continue
		}
		before := func(visit func(workload.Chunk) error) error { return chunk.Generate(b.Buffer, b.Fill, visit) }
		if err := writeArray(v.options.SavePath(b.Name+"-before"), b.Buffer, before); err != nil {
			return err
		}
	}
	return nil
}

// writeArray writes the chunks that scan gives as a .npy file.
func writeArray(path string, b workload.Buffer, scan func(func(workload.Chunk) error) error) error {
	return files.Replace(path, func(w io.Writer) error {
		if _, err := w.Write(npy.Header(b.Type, b.Count)); err != nil {
			return err
		}
		return scan(func(c workload.Chunk) error {
			_, err := w.Write(npy.Data(b.Type, c.Data))
			return err
		})
	})
}

// readArray reads a .npy file that must have a buffer's type and length.
func readArray(path string, b workload.Buffer) ([]byte, error) {
	f, err := npy.Open(path, b.Type)
	if err != nil {
		return nil, err
	}
	if f.Count != b.Count {
		return nil, fmt.Errorf("%s holds %d elements, and %s has %d", path, f.Count, b.Name, b.Count)
	}
	return f.Read()
}
