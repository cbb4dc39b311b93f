//go:build !windows

package manifest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/workload"
)

// serialFolder makes a folder with a kernel and an archive's files, and returns it.
func serialFolder(t *testing.T, archive string) string {
	testenv.Program(t, "cc")
	t.Setenv("TWINBENCH_CACHE", t.TempDir())
	folder := filepath.Join(t.TempDir(), "my work [2]")
	for _, file := range txtar.Parse([]byte("-- k.cl --\nkernel void k() {}\n" + archive)).Files {
		path := filepath.Join(folder, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		writeFile(t, path, string(file.Data))
	}
	return folder
}

const serialHead = `opencl: k.cl
sizes: {n: 4}
global: n
args:
  - {name: n, type: int}
  - {name: x, type: float, count: n, fill: i + 1}
`

// loadSerial loads serialHead with more arguments and keys.
func loadSerial(t *testing.T, folder, more string) *workload.Workload {
	t.Helper()
	path := filepath.Join(folder, "m.yaml")
	writeFile(t, path, serialHead+more)
	w, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func jobOf(t *testing.T, w *workload.Workload, c workload.Case) *workload.Job {
	t.Helper()
	job, err := w.Describe(c, backend.Info{API: backend.OpenCL})
	if err != nil {
		t.Fatal(err)
	}
	return job
}

// expected spells what a job's outputs must be, with _ where nothing is expected, or else the reference's error.
func expected(job *workload.Job) string {
	var words []string
	for _, b := range job.Buffers {
		if b.Expect == nil {
			continue
		}
		chunk := workload.Chunk{Data: make([]byte, b.Count*b.Type.PackedBytes())}
		err := b.Expect(&chunk)
		if failed, ok := errors.AsType[*workload.ReferenceError](err); ok {
			return fmt.Sprintf("%s: %v", failed.Status, failed.Err)
		}
		if err != nil {
			return "error: " + err.Error()
		}
		words = append(words, b.Name+":")
		for i, data := 0, chunk.Data; len(data) > 0; i++ {
			kind := b.Type.Lanes[i%len(b.Type.Lanes)].Kind
			word := kind.Format(data)
			if chunk.Slack != nil && math.IsInf(float64(chunk.Slack[i]), 1) {
				word = "_"
			}
			words = append(words, word)
			data = data[kind.Bytes():]
		}
	}
	return strings.Join(words, " ") + "."
}

// serialTest is an output y, a reference, and a part of what they should give.
type serialTest struct{ y, reference, want string }

func runSerialTests(t *testing.T, folder string, tests []serialTest) {
	for i, test := range tests {
		path := filepath.Join(folder, fmt.Sprintf("m%d.yaml", i))
		writeFile(t, path, fmt.Sprintf("%s  - {name: y, %s}\nreference: {%s}\n", serialHead, test.y, test.reference))
		w, err := Load(path)
		got := fmt.Sprint("error: ", err)
		if err == nil {
			got = expected(jobOf(t, w, firstCase(w, backend.OpenCL)))
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s:\n got %s\nwant %s", test.reference, got, test.want)
		}
	}
}

const (
	floats = "type: float, count: n, role: out"
	ints   = "type: int, count: n, role: out"
	bodies = "type: [{name: m, type: float}, {name: id, type: int}], count: 1, role: out"
)

func TestSerialC(t *testing.T) {
	folder := serialFolder(t, `
-- old.c --
#include <stdio.h>
#include <stdlib.h>
#include "inc/scale.h"
#define n 99
int omp_get_num_threads(void);
static twice(count, in, out) float *in, *out; {
    float large[1 << 24];
    int i;
#pragma omp parallel for
    for (i = 0; i < count; i++) large[i << 20] = in[i] * SCALE * omp_get_num_threads();
    for (i = 0; i < count; i++) out[i] = large[i << 20];
    printf("done\n");
}
inline void flip(int side, const float in[restrict side][side], float out[][2]) {
    for (int i = 0; i < 4; i++) out[i / 2][i % 2] = in[i % 2][i / 2];
}
void wide(int count, double *in, float *out) {}
struct swapped { int id; float m; };
void take(struct swapped *s) {}
void read(void) { fputs("bad input\n", stderr); abort(); }
main() { missing_elsewhere(); }
-- inc/scale.h --
#define SCALE 2
-- bad.c --
void f(void) {
    int a = undeclared;
}
`)
	const old = "source: old.c, "
	runSerialTests(t, folder, []serialTest{
		{floats, old + "function: twice", "y: 2 4 6 8."},
		{floats, old + `call: "flip(2, x, y);"`, "y: 1 3 2 4."},
		{floats + ", partial: true", old + `call: "twice(n - 1, x, y)"`, "y: 2 4 6 _."},
		{ints + ", partial: true", old + `call: "y[1] = -1"`, "y: _ -1 _ _."},
		{floats + ", compare: sum", old + `call: "twice(2, x, y)"`, "sum(y): 6."},
		{ints + ", fill: 5", old + `call: "y[0] += n"`, "y: 9 5 5 5."},
		{bodies, old + `call: "y->m = x[1]; y->id = n"`, "y: 2 4."},

		{floats, old + `call: "twice(2, x, y)"`, "fault: old.c left 2 of the 4 elements of y unwritten, first y[2]"},
		{ints, old + `call: "for (int i = 0; i < n; i++) y[i]++;"`, "y[0] that depends on what y held before"},
		{floats, old + `call: "for (int i = 0; i < n; i++) y[i] = x[i - 1];"`, "depends on memory outside its buffers"},
		{floats, old + `call: "y[n] = 1"`, "fault: old.c wrote y[4], outside its 4 elements"},
		{floats, old + `call: "y[-2] = 1"`, "fault: old.c wrote y[-2]"},
		{floats, old + `call: "y[0] = x[n + 1]"`, "fault: old.c read x[5]"},
		{floats, old + `call: "read()"`, "fault: old.c crashed with SIGABRT"},
		{floats, old + `call: "puts(\"bye\"); exit(0)"`, "before the call had returned; its last words: bye"},
		{floats, old + `call: "for (;;);", timeout: 50ms`, "timeout: old.c did not end within 50ms; raise `timeout`"},

		{floats, old + "function: wide", "wide takes double* in as argument 2, whose elements are double"},
		{bodies, old + `call: "take(y)"`, "{int id, float m}, and the manifest's are {float m, int id}"},
		{floats, old + "function: twise", `old.c defines no function twise; the nearest is "twice"`},
		{floats, old + "function: take", "take takes 1 arguments, and the manifest has 3"},
		{floats, "source: bad.c, function: f", "does not build:\n./bad.c"},
		{floats, "source: old.c", "needs either `function: NAME` or `call"},
	})
}

func TestSerialCPlusPlus(t *testing.T) {
	testenv.Program(t, "c++")
	folder := serialFolder(t, `
-- s.cpp --
namespace sky {
struct Mass { float m; };
class alignas(32) Body : public Mass { int id; static int made; public: void tag(int i) { id = i; } };
inline void weigh(const float *restrict x, Body &b) { b.m = x[2]; }
}
typedef struct { float m; int id; } Plain;
void fill(int n, const float x[], Plain *p) { p->m = x[0], p->id = n; }
template <class T> void negate(int n, const T *x, T *y) { while (n--) y[n] = -x[n]; }
int main(int, unsigned char **) {}
`)
	runSerialTests(t, folder, []serialTest{
		{bodies, `source: s.cpp, call: "sky::weigh(x, y[0]); y->tag(7);"`, "y: 3 7."},
		{bodies, "source: s.cpp, function: fill", "y: 1 4."},
		{floats, "source: s.cpp, function: negate", "y: -1 -2 -3 -4."},
	})
}

func TestSerialCommand(t *testing.T) {
	folder := serialFolder(t, `
-- s.py --
import os, sys, numpy
how = sys.argv[1]
os.chdir(sys.argv[2])
n, x = numpy.load("n.npy"), numpy.load("x.npy")
assert n.shape == ()
if how == "gone": os.remove("y.npy")
elif how == "fail": raise ValueError("no good")
else: numpy.save("y.npy", x.astype(float).cumsum()[:int(how)])
`)
	script := "command: [" + testenv.Python(t) + ", s.py, "
	runSerialTests(t, folder, []serialTest{
		{floats, script + `"{n}"]`, "y: 1 3 6 10."},
		{floats, script + "3]", "left no usable y: y.npy holds 3 elements, and the count of y is 4"},
		{floats, script + "gone]", "left no usable y: cannot read y.npy"},
		{floats, script + "fail]", "ValueError: no good"},
		{floats, "command: [sh, -c, 'exit 3']", "fault: `sh -c exit 3` ended with exit status 3"},
		{floats, "command: 'true'", "wrote nothing to y"},
		{floats, "command: s.py", "error: the reference's program s.py is not on the PATH"},
	})
}

func TestSerialKeysCoverWhatDecidesTheValues(t *testing.T) {
	folder := serialFolder(t, `
-- s.c --
#include "s.h"
void f(float *y) { fopen("table.txt", "r"); fopen("log.txt", "a"); y[0] = RADIUS; }
-- s.h --
-- s.py --
from lib import helper  # for k.cl
-- lib/helper.py --
-- plot.py --
-- table.txt --
-- log.txt --
-- w.bin --
abc
`)
	const rest = `  - {name: y, ` + floats + `}
  - {name: w, type: int, count: 1, fill: w.bin}
params: {TILE: [1, 2], RADIUS: [1, 2]}
reference: `
	for reference, covered := range map[string]string{
		`{source: s.c, call: "f(y + w[0])"}`: "s.c s.h table.txt w.bin RADIUS",
		"{command: [python3, s.py]}":         "s.py lib/helper.py w.bin",
	} {
		keys := func(change func(*workload.Case)) (cache, fingerprint string) {
			w := loadSerial(t, folder, rest+reference)
			c := firstCase(w, backend.OpenCL)
			change(&c)
			return jobOf(t, w, c).Buffer("y").CacheKey, w.Fingerprint(c.Variant, backend.OpenCL)
		}
		unchanged := func(*workload.Case) {}
		for i, name := range strings.Fields("s.c s.h s.py lib/helper.py plot.py table.txt log.txt w.bin k.cl") {
			key, fingerprint := keys(unchanged)
			path := filepath.Join(folder, name)
			text, _ := os.ReadFile(path)
			edited := string(text) + "\n"
			if name == "w.bin" {
				edited = fmt.Sprintf("%04d", len(reference)+i)
			}
			writeFile(t, path, edited)
			newKey, newFingerprint := keys(unchanged)
			want := strings.Contains(covered, name)
			if (newKey != key) != want || (newFingerprint != fingerprint) != (want || name == "k.cl") {
				t.Errorf("%s, %s: the key moved: %v; the fingerprint: %v",
					reference, name, newKey != key, newFingerprint != fingerprint)
			}
		}
		key, _ := keys(unchanged)
		for name, change := range map[string]func(*workload.Case){
			"TILE":   func(c *workload.Case) { c.Params[0].Value = "2" },
			"RADIUS": func(c *workload.Case) { c.Params[1].Value = "2" },
			"local":  func(c *workload.Case) { c.Local = backend.Dims{2} },
		} {
			if newKey, _ := keys(change); (newKey != key) != strings.Contains(covered, name) {
				t.Errorf("%s, %s: the key moved: %v", reference, name, newKey != key)
			}
		}
	}
}

func TestSerialIsBuiltOnceAndRunOnceACase(t *testing.T) {
	folder := serialFolder(t, `
-- s.c --
#include <stdio.h>
void f(int n, float *x, float *y, float *z) {
    fputs("run ", fopen("log.txt", "a"));
    while (n--) y[n] = z[n] = x[n];
}
-- cc.sh --
case "$*" in *runtime*) printf 'build ' >>log.txt; esac
exec cc "$@"
`)
	t.Setenv("CC", "sh cc.sh")
	const more = "  - {name: y, " + floats + "}\n  - {name: z, " + floats + "}\nreference: {source: s.c, function: f}"
	for range 2 {
		w := loadSerial(t, folder, more)
		for _, n := range []int64{1, 1, 2} {
			c := firstCase(w, backend.OpenCL)
			c.Size = backend.Dims{n}
			if got := expected(jobOf(t, w, c)); !strings.Contains(got, "z: 1") {
				t.Fatal(got)
			}
		}
	}
	if log, _ := os.ReadFile(filepath.Join(folder, "log.txt")); string(log) != "build run run run run " {
		t.Errorf("got %q", log)
	}

	t.Setenv("CC", "no-such-cc")
	w := loadSerial(t, folder, more)
	if got := expected(jobOf(t, w, firstCase(w, backend.OpenCL))); !strings.Contains(got, "CC names no-such-cc") {
		t.Error(got)
	}
}

func TestSerialHangLeavesNothingBehind(t *testing.T) {
	folder := serialFolder(t, "")
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	w := loadSerial(t, folder, "  - {name: y, "+floats+"}\nreference: {command: [sh, -c, 'sleep 600']}")
	y := jobOf(t, w, firstCase(w, backend.OpenCL)).Buffer("y")
	err := y.Prepare(context.Background(), 5*time.Millisecond)
	if !strings.Contains(fmt.Sprint(err), "did not end within 50ms; that is 10 times --timeout") {
		t.Error(err)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
