package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// project is a folder of manifests and all that they name. Its \x escapes are Windows-1252, and not UTF-8.
var project = map[string]string{
	"k.cu":       "__global__ void k(float *y) {}\n",
	"k.cl":       "kernel void k(global float *y) {}\n",
	"fast.cu":    "#include \"tile.h\"\n__global__ void fast(float *y) {}\n",
	"fast.cl":    "#include <tile.h>\nkernel void fast(global float *y) {}\n",
	"inc/tile.h": "#pragma once\n#define TILE 4\n",
	"in_1.bin":   "abcd",
	"in_2.bin":   "abcdefgh",
	"right.bin":  "ijkl",

	// The two headers sort one way as bytes, and the other way once they are decoded.
	"latin.cl": "// donn\xe9es\n#include \"euro.h\"\n#include \"acute.h\"\nkernel void k(global float *y) {}\n",
	"euro.h":   "// \x80\n",
	"acute.h":  "// \xe9 \x81\n",
	"latin.cu": "\ufeff// a mark, and yet donn\xe9es\n__global__ void k(float *y) {}\n",

	"plain.yaml": `cuda: {source: k.cu, defines: {K: 1}, params: {UNROLL: [1, 2]}}
opencl: {source: k.cl, defines: {K: 2}, params: {UNROLL: [1, 4]}}
sizes: {n: [1, 2]}
global: n
constraints: UNROLL <= K
args: {name: y, type: float, count: n, role: out}
`,
	"reference.yaml": `cuda: k.cu
opencl: k.cl
global: 1
args: {name: y, type: float, count: 1, role: out}
reference: slow
variants:
  slow: {cuda: null}
  fast: {cuda: fast.cu, opencl: fast.cl, include: inc}
`,
	"data.yaml": `sizes: {n: [1, 2]}
global: n
args:
  - {name: x, type: float, count: n, fill: "in_{n}.bin"}
  - {name: y, type: float, count: 1, expect: right.bin}
steps:
  - {cuda: k.cu, opencl: k.cl, args: y}
  - {cuda: {source: fast.cu, options: -Iinc}, opencl: k.cl, args: y, repeat: 2}
`,
	"latin.yaml": "# donn\xe9es\ncuda: latin.cu\nopencl: latin.cl # \xe9t\xe9\nglobal: 1\n",
}

// enterProject writes the project with the given ending to each line, and makes it the working directory.
func enterProject(t *testing.T, lineEnd string) {
	t.Chdir(t.TempDir())
	for name, text := range project {
		writeFile(t, name, strings.ReplaceAll(text, "\n", lineEnd))
	}
}

func writeFile(t testing.TB, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func mustLoad(t *testing.T, path string) *workload.Workload {
	t.Helper()
	w, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// releasedFingerprints were printed by the code of fe21e7b. Stored rows hold their hashes, so they never change.
var releasedFingerprints = []struct {
	manifest, variant string
	api               backend.API
	want              string
}{
	{"plain.yaml", "default", backend.CUDA, "d20341df3f3eb653f31a5dc67bb1d64a9ff9d906151e0c80c2b08f9dff177a1d"},
	{"plain.yaml", "default", backend.OpenCL, "32da7d0d1cd67e7a5e2a3a7c3c6887f188a2c7308d127d3066f8709076154cd7"},
	{"reference.yaml", "slow", backend.OpenCL, "8dc3d102099dd4042e89a54194867d169e688a0eb18f29ed3d3b6fc0b441112f"},
	{"reference.yaml", "fast", backend.CUDA, "bd4d0cefb01933044257d4aa3ea3382aca7199c018724a64dcc2694d888a9ee4"},
	{"reference.yaml", "fast", backend.OpenCL, "a44c4c385460715213a30acbf1aa6763070366397d3d836880858ee09f3481c2"},
	{"data.yaml", "default", backend.CUDA, "2c27a51f49e3f37101fd7f72b7d55012f68090313935db56f023d9c9166d7934"},
	{"data.yaml", "default", backend.OpenCL, "b4f7f4a15ac6310806d4b4727c77a4f8ffd8b88f5a212674c53ec342171b49d8"},
	{"latin.yaml", "default", backend.CUDA, "260c387e74c8098faedab60d3bc7ed3130e1f1ad96517130273093cbe995472e"},
	{"latin.yaml", "default", backend.OpenCL, "ac091671c500a06b0c435131c08df6803e6c5dda5c35a606b59c1285892fe93f"},
}

func TestFingerprintsAreThoseOfTheRelease(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		enterProject(t, lineEnd)
		for _, c := range releasedFingerprints {
			if got := mustLoad(t, c.manifest).Fingerprint(c.variant, c.api); got != c.want {
				t.Errorf("%s %s %s with %q: got %s, want %s", c.manifest, c.variant, c.api, lineEnd, got, c.want)
			}
		}
	}
}
