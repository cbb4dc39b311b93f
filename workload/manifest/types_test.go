//go:build !windows

package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/workload"
)

const typedSources = `
-- k.cl --
typedef float real;
enum Phase { SOLID = 2, GAS = 7 };
typedef struct { int id; struct { float x; half y; } corner[2]; float data; } Cell;
typedef struct { global int *next; } Link;
typedef struct { float w[2]; float data; } Weights;
typedef struct { float re, im; } complex_t;
typedef struct { uchar on; int n; double wide; } Flag;
kernel void k(int n, global float *x, global complex_t *y) {}
-- k.cu --
struct Z { float x, y; };
struct Flag { int n; bool on; float wide; };
__global__ void k(int n, float *x, Z *y) {}
-- serial.cpp --
namespace sim { struct Cell { float data; int id; struct { float x, y; } corner[2]; }; }
enum class Phase { SOLID = 2, GAS = 7 };
void boil(Phase &p) { p = Phase::GAS; }
void third(int n, const float *x, float *y) { for (int i = 0; i < n; i++) y[i] = x[i] / 3; }
void wide(int n, const float *x, double *y) { for (int i = 0; i < n; i++) y[i] = x[i] / 3.0; }
void bits(int n, const float *x, unsigned short *y) { for (int i = 0; i < n; i++) y[i] = 0x3c00 + i; }
void whole(int n, const float *x, int *y) {}
-- serial.py --
import sys, numpy as np
x, y = (np.load(sys.argv[1] + '/' + name + '.npy') for name in 'xy')
np.save(sys.argv[1] + '/y.npy', x*1j if y.dtype == 'c8' else x/3)
`

func TestContentsOfFields(t *testing.T) {
	folder := serialFolder(t, typedSources)
	const cells = "{name: c, type: Cell, count: 2, fill: {id: i, corner: {x: 10*i + j, y: 0.5}, data: 9}}\n  - "
	for args, want := range map[string]string{
		`{name: y, type: real, count: 2, expect: "x[i]/4"}`:                                                                              "y: 0.25 0.5.",
		`{name: y, type: Cell, count: 1, expect: {corner.x: j, "corner[1]": [3, 4]}}`:                                                    "y: _ 0 _ 3 4 _.",
		`{name: y, type: Cell, count: 1, expect: {id: 5, "*": 1}}`:                                                                       "y: 5 1 1 1 1 1.",
		`{name: y, type: Phase, count: 1, expect: GAS}`:                                                                                  "y: 7.",
		`{name: y, type: [{name: a, type: int, count: n - 1, expect: 10*i + j}], count: 2}`:                                              "y: 0 1 2 10 11 12.",
		cells + `{name: y, type: float, count: 2, expect: "sum(k, 0, 2, c[i].corner[k].x)"}`:                                             "y: 1 21.",
		cells + `{name: y, type: float, count: 1, expect: "c[i].data"}`:                                                                  "y: 9.",
		cells + `{name: y, type: Cell, count: 1, expect: "c[1]"}`:                                                                        "y: 1 10 0.5 11 0.5 9.",
		cells + `{name: y, type: float, count: 3, expect: "c[0].corner[i].x"}`:                                                           "c.corner[2] is outside its 2 elements, for y[2]",
		cells + `{name: y, type: float, count: 1, expect: "c[0].corner.x"}`:                                                              "c.corner is an array of 2, and needs an index",
		cells + `{name: y, type: float, count: 1, expect: "c[0].mass"}`:                                                                  "name a part of c: id, corner, data",
		`{name: y, type: float, count: 1, expect: "x[0][1]"}`:                                                                            "a buffer takes one index",
		`{name: y, type: float, count: 1, expect: j}`:                                                                                    `there is no name "j"`,
		"{name: s, type: Weights, value: {w: [2, 3], data: 4}}\n  - " + `{name: y, type: int, count: "s.w[0]", expect: "s.w[i]*s.data"}`: "y: 8 12.",
		`{name: s, type: Weights, value: {w: 1}}`:                                                                                        "s.data has no value",
		`{name: s, type: half, value: 1e5}`:                                                                                              "100000 does not fit in a half",
		`{name: y, type: Cel, count: 1}`:                                                                                                 `there is no type "Cel"; the nearest is "Cell"`,
		`{name: y, type: Cell, count: 1, fill: {corner.xx: 1}}`:                                                                          `y has no field corner.xx; the nearest is "corner.x"`,
		`{name: y, type: Cell, count: 1, fill: {corner: [1, 2]}}`:                                                                        "y.corner has 4 components, and is given 2",
		`{name: y, type: Cell, count: 1, fill: {id: ids.npy}}`:                                                                           "a file holds whole elements",
		`{name: y, type: Cell, count: 1, fill: {a b: 1}}`:                                                                                `"a b" is not a field`,
		`{name: y, type: Link, count: 1}`:                                                                                                "y cannot be filled or compared as Link, because its member next is a pointer",
		`{name: y, type: Link, count: 1, role: out}`:                                                                                     "y cannot be filled or compared as Link",
		`{name: y, type: Link, count: 1, fill: y.bin}`:                                                                                   "y cannot be filled or compared as Link",
		`{name: y, type: [{name: a, type: int, count: 1G}], count: 1}`:                                                                   "over the limit of 16384 numbers in an element",
	} {
		w := filepath.Join(folder, "m.yaml")
		writeFile(t, w, serialHead+"  - "+args+"\n")
		if got := expectedOrError(w); !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", args, got, want)
		}
	}
}

func expectedOrError(path string) string {
	w, err := Load(path)
	if err != nil {
		return err.Error()
	}
	job, err := w.Describe(firstCase(w, backend.OpenCL), backend.Info{API: backend.OpenCL})
	if err != nil {
		return err.Error()
	}
	return expected(job)
}

func TestRandomFillsAreValuesOfTheirType(t *testing.T) {
	folder := serialFolder(t, typedSources)
	for typ, want := range map[string]string{"bool": "0 to 1", "Phase": "2 to 7", "bfloat16": " to 0.996"} {
		w := loadSerial(t, folder, fmt.Sprintf("  - {name: y, type: %s, count: 10000}\n", typ))
		y := jobOf(t, w, firstCase(w, backend.OpenCL)).Buffers[1]
		kind := y.Type.Uniform()
		numbers := slices.Collect(slices.Chunk(generated(t, y, y.Fill).Data, int(kind.Bytes())))
		slices.SortFunc(numbers, func(a, b []byte) int { return int(kind.Bits(a)) - int(kind.Bits(b)) })
		numbers = slices.CompactFunc(numbers, slices.Equal)
		got := kind.Format(numbers[0]) + " to " + kind.Format(numbers[len(numbers)-1])
		if !strings.HasSuffix(got, want) || kind.Real() == (len(numbers) == 2) {
			t.Errorf("%s has %d values, from %s", typ, len(numbers), got)
		}
	}
}

func TestTwinsAreFilledAlike(t *testing.T) {
	folder := serialFolder(t, typedSources)
	for args, want := range map[string]string{
		"{name: y, type: Z, count: n}": "[]",
		"{name: y, type: Flag, count: n, fill: {wide: 0}}": "[the layouts of Flag differ: n is at offset 0 in CUDA and 4 in OpenCL, " +
			"wide is float in CUDA and double in OpenCL, it has 12 bytes in CUDA and 16 in OpenCL " +
			"(each API gets its own layout, and only the fields that match are compared)]",
	} {
		w := loadSerial(t, folder, "  - "+args+"\ncuda: k.cu\n")
		var contents []string
		for _, api := range []backend.API{backend.CUDA, backend.OpenCL} {
			job, err := w.Describe(firstCase(w, api), backend.Info{API: api})
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(job.Remarks); got != want {
				t.Errorf("%s in %s: %s", args, api, got)
			}
			contents = append(contents, spellFill(t, job.Buffers[1]))
		}
		if contents[0] != contents[1] {
			t.Errorf("%s is filled with\n%s", args, strings.Join(contents, "\n"))
		}
	}
}

// spellFill gives a buffer's key, and the values of each of its fields.
func spellFill(t *testing.T, b workload.Buffer) string {
	values := map[string][]string{}
	for data := generated(t, b, b.Fill).Data; len(data) > 0; {
		for _, lane := range b.Type.Lanes {
			values[lane.Name] = append(values[lane.Name], lane.Kind.Format(data))
			data = data[lane.Kind.Bytes():]
		}
	}
	return fmt.Sprint(b.Key, b.Type.Name, values)
}

func TestReferencesOfNarrowAndNamedTypes(t *testing.T) {
	const halves, thirds = "type: half, count: n, role: out", "y: 0.3333 0.6665 1 1.333."
	command := fmt.Sprintf("command: [%s, serial.py]", testenv.Python(t))
	runSerialTests(t, serialFolder(t, typedSources), []serialTest{
		{halves, "source: serial.cpp, function: third", thirds},
		{"type: half2, count: 2, role: out", "source: serial.cpp, function: wide", thirds},
		{halves, "source: serial.cpp, function: bits", "y: 1 1.001 1.002 1.003."},
		{halves, "source: serial.cpp, function: whole", "whose elements are int, and the manifest's are half"},
		{"type: bfloat16, count: 2, role: out, partial: true", `source: serial.cpp, call: "y[1] = 1 / 3.0"`, "y: _ 0.334."},
		{"type: Cell, count: 1, role: out", `source: serial.cpp, call: "*y = sim::Cell{6, 1, {{2, 3}, {4, 5}}}"`, "y: 1 2 3 4 5 6."},
		{"type: Weights, count: 1, role: out", `source: serial.cpp, call: "y->w[0] = 1, y->w[1] = 2, y->data = 3"`, "y: 1 2 3."},
		{"type: Phase, count: 1, role: out", `source: serial.cpp, call: "boil(y[0])"`, "y: 7."},
		{halves, command, thirds},
		{"type: bfloat16, count: n, role: out", command, "y: 0.334 0.668 1 1.336."},
		{"type: cuComplex, count: n, role: out", command, "y: 0 1 0 2 0 3 0 4."},
	})
}
