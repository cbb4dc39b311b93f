package npy

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/workload"
)

func numpy(t *testing.T, folder, script string) {
	cmd := exec.Command(testenv.Python(t), "-c", "import numpy as np\n"+script)
	cmd.Dir = folder
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

var mixed = workload.Type{Name: "mixed", Stride: 8, Lanes: []workload.Lane{
	{Name: "tag", Kind: workload.UChar},
	{Name: "at.x", Kind: workload.Float, Offset: 4},
}}

func TestReadsWhatNumPySaves(t *testing.T) {
	folder := t.TempDir()
	numpy(t, folder, `
a = np.arange(24, dtype='f4')
for name, array in dict(flat=a, big=a.astype('>f4'), shaped=a.reshape(2, 3, 4),
        fortran=np.asfortranarray(a.reshape(2, 3, 4).astype('>f4')),
        complex=a.view('c8').astype('>c8'), fields=a.view([('x', 'f4'), ('yz', 'f4', (2,))]),
        double=a.astype('f8'), objects=a.astype(object), odd=a[:23],
        aligned=np.array([(7, 1.0)], np.dtype([('tag', 'u1'), ('x', '>f4')], align=True))).items():
    np.save(name, array)
np.lib.format.write_array(open('version2.npy', 'wb'), a, version=(2, 0))
a.tofile('raw.bin'); a.tofile('raw.npy')
open('cut.npy', 'wb').write(open('flat.npy', 'rb').read()[:-4])`)
	read := func(name string, typ workload.Type) ([]byte, error) {
		f, err := Open(filepath.Join(folder, name), typ)
		if err != nil {
			return nil, err
		}
		return f.Read()
	}
	want := make([]float32, 24)
	for i := range want {
		want[i] = float32(i)
	}
	float3, _ := workload.ParseType("float3", backend.OpenCL)
	const readable = "flat.npy big.npy shaped.npy fortran.npy complex.npy fields.npy version2.npy raw.bin"
	for name := range strings.FieldsSeq(readable) {
		if got, err := read(name, float3); err != nil || !slices.Equal(backend.Values[float32](got), want) {
			t.Errorf("%s: %v %v", name, backend.Values[float32](got), err)
		}
	}
	if got, err := read("aligned.npy", mixed); err != nil || string(got) != "\x07\x00\x00\x80\x3f" {
		t.Errorf("a padded struct read as %q, %v", got, err)
	}
	for name, want := range map[string]string{
		"double.npy":  "its dtype is float64, and float3 needs float32",
		"objects.npy": "not a number",
		"odd.npy":     "not a whole number of float3",
		"raw.npy":     "not a .npy file",
		"cut.npy":     "has 92 bytes of data, and its shape (24) needs 96",
		"absent.npy":  "cannot read",
	} {
		if _, err := read(name, float3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestNumPyLoadsWhatIsWritten(t *testing.T) {
	folder := t.TempDir()
	for name, data := range map[string][]byte{
		"vector.npy": append(Header(workload.Vector(workload.Short, 2), 2), 1, 0, 2, 0, 3, 0, 255, 255),
		"mixed.npy":  append(Header(mixed, 1), 7, 0, 0, 0x80, 0x3f),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	numpy(t, folder, `
assert np.load('vector.npy').tolist() == [[1, 2], [3, -1]]
assert np.load('mixed.npy')['at.x'][0] == 1`)
}
