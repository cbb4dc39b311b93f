package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
)

func TestCheckCompilesCUDAWithoutACard(t *testing.T) {
	needPoCL(t)
	if _, _, err := nvrtc.Choose(90, 99_000); err != nil {
		testenv.Missing(t, "NVRTC")
	}
	const (
		sound    = "__global__ void k(int *y) { *y = 1; }"
		broken   = "__global__ void k(int *y) { *y = one; }"
		dangling = "__device__ int *f() { int one = 1; return &one; }\n__global__ void k(int *y) { *y = *f(); }"
		twin     = "opencl: k.cl, "
	)
	for _, c := range []struct {
		source, others string
		status         int
		want           string
	}{
		{sound, twin, exitOK, `CUDA source of m was compiled by NVRTC .*, but not run: \w`},
		{sound, "", exitUsage, `compiled by NVRTC .*, but not run`},
		{broken, twin, exitFailed, `(?s)^build_error: .*k.cu\(1\): error: .*"one".*1 build_error, 1 ok`},
		{broken, "", exitFailed, `(?s)^build_error: .*repeat: twinbench check m.yaml --local 1 --backend cuda`},
		{dangling, twin, exitFailed, `undefined_behavior: the compiler warned: k.cu:1: returning pointer`},
	} {
		cmd := exec.Command("twinbench", "check", "m.yaml", "--no-checkers", "--device", "opencl:0")
		cmd.Dir = t.TempDir()
		cmd.Env = append(os.Environ(), poclOnly...)
		for name, text := range map[string]string{
			"k.cu":   c.source,
			"k.cl":   "kernel void k(global int *y) { *y = 1; }",
			"m.yaml": "{cuda: k.cu, " + c.others + "global: 1, local: 1, args: {name: y, type: int, count: 1, expect: 1}}",
		} {
			if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		out, _ := cmd.Output()
		if status := cmd.ProcessState.ExitCode(); status != c.status || !regexp.MustCompile(c.want).Match(out) {
			t.Errorf("%s%s: exit status %d, want %d and %s in:\n%s", c.others, c.source, status, c.status, c.want, out)
		}
	}
}
