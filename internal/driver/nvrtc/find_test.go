package nvrtc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestChooseSuitsTheCard(t *testing.T) {
	t.Setenv(EnvVar, "")
	compilers := map[string]*Compiler{
		"13": {Major: 13, Archs: []int{75, 80, 90, 100}},
		"12": {Major: 12, Minor: 9, Archs: []int{50, 52, 70, 75, 80, 90}},
	}
	load := func(path string) (*Compiler, error) { return compilers[path], nil }
	for _, c := range []struct {
		name         string
		installed    []string
		arch, driver int
		want         string
	}{
		{"H100", []string{"13", "12"}, 90, 13000, "NVRTC 13.0 sm_90"},
		{"V100 beside CUDA 13", []string{"13", "12"}, 70, 13000, "NVRTC 12.9 sm_70"},
		{"Quadro M5000 beside CUDA 13", []string{"13", "12"}, 52, 13000, "NVRTC 12.9 sm_52"},
		{"older driver", []string{"13", "12"}, 90, 12040, "NVRTC 12.9 sm_90"},
		{"machine code before PTX", []string{"12", "13"}, 100, 13000, "NVRTC 13.0 sm_100"},
		{"card newer than the compiler", []string{"12"}, 100, 13000, "NVRTC 12.9 compute_90"},
		{"V100 with only CUDA 13", []string{"13"}, 70, 13000,
			"no longer builds for sm_70; install one with `pip install nvidia-cuda-nvrtc-cu12`"},
		{"none", nil, 90, 13000, "was not found; install one with `pip install nvidia-cuda-nvrtc`"},
	} {
		compiler, target, err := choose(c.installed, load, c.arch, c.driver)
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = compiler.String() + " " + target
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCandidatesCoverTheUsualInstalls(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	var want []string
	for _, name := range []string{
		"home/lib64/libnvrtc.so.13",
		"conda/lib/libnvrtc.so.12",
		"venv/lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13",
		"venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, nil, 0o644) != nil {
			t.Fatal("cannot write ", path)
		}
		want = append(want, path)
	}
	t.Setenv(EnvVar, "")
	t.Setenv("CUDA_HOME", filepath.Join(root, "home"))
	t.Setenv("CONDA_PREFIX", filepath.Join(root, "conda"))
	t.Setenv("VIRTUAL_ENV", filepath.Join(root, "venv"))
	elsewhere := func(path string) bool { return !strings.HasPrefix(path, root) }
	if got := slices.DeleteFunc(Candidates(), elsewhere); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	t.Setenv(EnvVar, filepath.Join(root, "conda"))
	if got := Candidates(); !slices.Equal(got, want[1:2]) {
		t.Errorf("with %s set, got %q", EnvVar, got)
	}
}
