package npy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

var cell = workload.Type{Name: "Cell", Lanes: []workload.Lane{
	{Name: "mass", Kind: workload.BFloat16},
	{Name: "corner[0].x", Kind: workload.Half}, {Name: "corner[0].n", Kind: workload.Short},
	{Name: "corner[1].x", Kind: workload.Half}, {Name: "corner[1].n", Kind: workload.Short},
}}

func named(name string) workload.Type {
	if name == cell.Name {
		return cell
	}
	t, _ := workload.ParseType(name, backend.CUDA)
	return t
}

func TestReadsNarrowNumbersAndNestedFields(t *testing.T) {
	folder := t.TempDir()
	numpy(t, folder, `
bits = np.array([0x3f80, 0xc020], 'u2')
corner = ('corner', [('x', 'f2'), ('n', 'i2')], (2,))
for name, array in dict(half=np.array([1, -2.5], '>f2'), float=np.array([1.001, -2.5], 'f4'), bits=bits, opaque=bits.view('V2'),
        cell=np.array([(1, [(1, 7), (-2.5, 8)])], np.dtype([('mass', 'f4'), corner], align=True)),
        moved=np.zeros(1, [corner, ('mass', 'f4')]), wide=np.zeros(1, [('mass', 'f8'), corner])).items():
    np.save(name, array)`)
	halves, brains := []uint16{0x3c00, 0xc100}, []uint16{0x3f80, 0xc020}
	for _, c := range []struct {
		file, typ string
		want      []uint16
		refusal   string
	}{
		{file: "half", typ: "half2", want: halves},
		{file: "half", typ: "ushort", want: halves},
		{file: "float", typ: "bfloat16", want: brains},
		{file: "bits", typ: "bfloat16", want: brains},
		{file: "opaque", typ: "bfloat162", want: brains},
		{file: "cell", typ: "Cell", want: []uint16{0x3f80, 0x3c00, 7, 0xc100, 8}},
		{file: "float", typ: "half", refusal: "half needs float16"},
		{file: "bits", typ: "half", refusal: "half needs float16"},
		{file: "half", typ: "bfloat16", refusal: "bfloat16 needs float32"},
		{file: "half", typ: "float16", refusal: "which is the type half"},
		{file: "moved", typ: "Cell", refusal: "has the field corner[0].x where Cell has mass"},
		{file: "wide", typ: "Cell", refusal: "has float64 where Cell needs float32, for its field mass"},
	} {
		var data []byte
		f, err := Open(filepath.Join(folder, c.file+".npy"), named(c.typ))
		if err == nil {
			data, err = f.Read()
		}
		refused := err != nil && c.refusal != "" && strings.Contains(err.Error(), c.refusal)
		if !refused && (err != nil || c.want == nil || !slices.Equal(backend.Values[uint16](data), c.want)) {
			t.Errorf("%s as %s: %x, %v", c.file, c.typ, data, err)
		}
	}
}

func TestNumPyLoadsNarrowComplexAndNestedTypes(t *testing.T) {
	folder := t.TempDir()
	for name, numbers := range map[string][]uint16{
		"half": {0xc100}, "bfloat162": {0x3f80, 0xc020}, "cuComplex": {0, 0x3f80, 0, 0xc020}, "Cell": {0x3f80, 0x3c00, 7, 0xc100, 8},
	} {
		data := append(Header(named(name), 1), Data(named(name), backend.Bytes(numbers))...)
		if err := os.WriteFile(filepath.Join(folder, name+".npy"), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	numpy(t, folder, `
half, brain, z, cell = (np.load(name + '.npy') for name in ['half', 'bfloat162', 'cuComplex', 'Cell'])
assert half.dtype == 'f2' and half.tolist() == [-2.5]
assert brain.dtype == 'f4' and brain.tolist() == [[1, -2.5]]
assert z.dtype == 'c8' and z.tolist() == [1 - 2.5j]
assert cell['mass'][0] == 1 and cell['corner']['x'].tolist() == [[1, -2.5]] and cell['corner']['n'][0, 1] == 8`)
}
