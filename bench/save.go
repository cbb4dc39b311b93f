package bench

import (
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

var unsafeInNames = regexp.MustCompile(`[^\pL\pN_=+-]+`)

// SavedFile returns the name under which [Settings.Save] stores one buffer of a row's case.
func SavedFile(row results.Row, buffer string) string {
	parts := slices.DeleteFunc([]string{row.Workload, row.Variant, row.Size, row.Params, row.Local, strings.ReplaceAll(row.Device, ":", ""), buffer},
		func(part string) bool { return part == "" })
	for i, part := range parts {
		parts[i] = unsafeInNames.ReplaceAllString(part, "_")
	}
	return strings.Join(parts, ".") + ".npy"
}

// save writes the run's inputs and outputs. A buffer that is updated in place also gets a file NAME-before.
func (r *run) save() error {
	write := func(b workload.Buffer, name string, scan func(func(workload.Chunk) error) error) error {
		return files.Replace(filepath.Join(r.engine.settings.Save, SavedFile(*r.row(), name)), func(w io.Writer) error {
			if _, err := w.Write(npy.Header(b.Type, b.Count)); err != nil {
				return err
			}
			return scan(func(c workload.Chunk) error {
				_, err := w.Write(c.Data)
				return err
			})
		})
	}
	for _, h := range r.buffers {
		if h.Role == workload.Scratch || h.TotalOf != "" {
			continue
		}
		if err := write(h.Buffer, h.Name, h.scan); err != nil {
			return err
		}
		if h.Role != workload.InOut {
			continue
		}
		if err := write(h.Buffer, h.Name+"-before", func(visit func(workload.Chunk) error) error {
			return generate(h.Buffer, h.Fill, visit)
		}); err != nil {
			return err
		}
	}
	return nil
}
