package manifest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/workload"
)

// writeArchive writes a .npz file whose arrays each hold one byte: the first of their name.
func writeArchive(t *testing.T, path string, names ...string) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range names {
		member, _ := archive.Create(name + ".npy")
		_, _ = member.Write(append(npy.Header(workload.TypeOf[uint8](), 1), name[0]))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	writeFile(t, path, data.String())
}

func TestDataFilesAreReadOrRefusedByName(t *testing.T) {
	folder := t.TempDir()
	writeArchive(t, filepath.Join(folder, "one.npz"), "arr_0")
	writeArchive(t, filepath.Join(folder, "two1.npz"), "w", "x")
	writeArchive(t, filepath.Join(folder, "others.npz"), "p", "q")
	writeFile(t, filepath.Join(folder, "text.npz"), "1, 2")
	for fill, want := range map[string]string{
		"DIR/one.npz":       "is a",
		"DIR/two1.npz":      "is x",
		"DIR/two1.npz:w":    "is w",
		"DIR/two{1}.npz":    "is x",
		"DIR/one.npz:x":     "one.npz has no array x; it holds arr_0",
		"DIR/others.npz":    "others.npz holds the arrays p, q; name one",
		"DIR/text.npz":      "text.npz is not a .npz file",
		"absent.npz":        "cannot read absent.npz",
		"x.csv":             `cannot read x.csv: a data file is .npy, .npz or raw .bin; convert it with numpy.loadtxt("x.csv")`,
		"in/my x_{1}.TXT":   "cannot read in/my x_{1}.TXT",
		"x.dat":             "cannot read x.dat",
		"2*options.data":    "is B",
		"options.data + 32": "is A",
	} {
		_, job, err := describe(t, `opencl: k.cl
global: 1
args:
  - {name: options, type: [{name: data, type: int, value: 33}]}
  - name: x
    type: uchar
    count: 1
    fill: `+strings.Replace(fill, "DIR", folder, 1))
		chunk := workload.Chunk{Data: make([]byte, 1)}
		if err == nil {
			err = job.Buffer("x").Fill(&chunk)
		}
		if got := fmt.Sprintf("is %s: %v", chunk.Data, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", fill, got, want)
		}
	}
}

func TestFingerprintCoversAnArchive(t *testing.T) {
	path := filepath.Join(t.TempDir(), "d.npz")
	fingerprint := func(names ...string) string {
		writeArchive(t, path, names...)
		w, _, err := describe(t, "{opencl: k.cl, global: 1, args: [{name: x, type: uchar, count: 1, fill: "+path+":w}]}")
		if err != nil {
			t.Fatal(err)
		}
		return w.Fingerprint("default", backend.OpenCL)
	}
	if fingerprint("w") == fingerprint("w", "z") {
		t.Error("the fingerprint is the same for two archives")
	}
}
