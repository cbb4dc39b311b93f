//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/internal/driver/cu"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
)

// fake builds a library with the given functions, in which the rest of a binding's succeed and do nothing.
func fake(t *testing.T, path string, binding any, text string) {
	for _, symbol := range dl.Symbols(binding) {
		if !strings.Contains(text, symbol.Name+"(") {
			text += fmt.Sprintf("\nint %s(void) { return 0; }", symbol.Name)
		}
	}
	compiler := exec.Command(testenv.Program(t, "cc"), "-shared", "-fPIC", "-xc", "-o", path, "-")
	compiler.Stdin = strings.NewReader(text)
	if out, err := compiler.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestDoctorMendsEachProblem(t *testing.T) {
	needPoCL(t)
	driver, compiler, empty := t.TempDir(), t.TempDir(), t.TempDir()
	fake(t, filepath.Join(driver, "libcuda.so.1"), new(cu.API), `#include <stdlib.h>
int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGetAttribute(int *value, int which, int device) { int arch = atoi(getenv("ARCH")); *value = which == 75 ? arch / 10 : arch % 10; return 0; }`)
	fake(t, filepath.Join(driver, "libnvidia-opencl.so.1"), &struct{}{}, "int unused;")
	fake(t, filepath.Join(compiler, "libnvrtc.so.13"), new(nvrtc.API), `
int nvrtcVersion(int *major, int *minor) { *major = 13, *minor = 0; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = 2; return 0; }
int nvrtcGetSupportedArchs(int *archs) { archs[0] = 75, archs[1] = 90; return 0; }`)
	card := func(arch, folder string) []string {
		return []string{"LD_LIBRARY_PATH=" + driver, "ARCH=" + arch, nvrtc.EnvVar + "=" + folder}
	}
	_, noDriver := cu.Load()
	for name, c := range map[string]struct {
		env    []string
		status int
		want   string
	}{
		"no driver":         {nil, 0, "(?s)verification: ok.*problem: no NVIDIA driver.*`sudo apt-get install nvidia-driver`"},
		"no NVRTC":          {card("90", empty), 1, "problem: cuda:0: NVRTC.* was not found.*`pip install nvidia-cuda-nvrtc`"},
		"V100":              {card("70", compiler), 1, "problem: cuda:0: NVRTC 13.0 no longer builds for sm_70.*`pip install nvidia-cuda-nvrtc-cu12`"},
		"Quadro M5000":      {card("52", compiler), 1, "(?s)NVRTC 13.0, for sm_75 to sm_90.*no longer builds for sm_52"},
		"no ICD for NVIDIA": {card("90", empty), 1, "libnvidia-opencl.so.1 is installed, but the loader finds no ICD file.*sudo tee /etc/OpenCL/vendors/nvidia.icd"},
		"a named nvcc":      {[]string{nvrtc.NVCCEnvVar + "=/bin/true"}, 0, "(?m)^nvcc: /bin/true$"},
		"no platform":       {[]string{"OCL_ICD_VENDORS=" + empty}, 2, "(?s)OpenCL platforms: not found.*libpocl.so.2 is installed.*`unset OCL_ICD_VENDORS`"},
	} {
		if noDriver == nil && name != "V100" {
			continue // a real driver's files would change the advice
		}
		cmd := exec.Command("twinbench", "doctor")
		cmd.Env = append(append(os.Environ(), poclOnly...), c.env...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != c.status || !regexp.MustCompile(c.want).Match(out) {
			t.Errorf("%s: %s\n%s", name, cmd.ProcessState, out)
		}
	}
}
