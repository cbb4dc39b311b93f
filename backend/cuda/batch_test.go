package cuda

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
)

// storing has a header, and a comment that is not UTF-8.
func storing(value string) nvrtc.Input {
	return nvrtc.Input{
		Name:    "k.cu",
		Text:    "#include \"value.h\" // caf\xe9\n__global__ void k(int *y) { *y = VALUE; }",
		Names:   []string{"k"},
		Headers: map[string]string{"value.h": "#define VALUE " + value},
		Options: []string{"--gpu-architecture=sm_70"},
	}
}

func TestADelegateCompilesAsThisProcessDoes(t *testing.T) {
	compiler := testenv.NVRTC12(t)
	// A compiler with a path and no functions: only the delegate can succeed.
	tools := toolchain{compiler: &nvrtc.Compiler{Path: compiler.Path}, delegate: cudaBackend{}.Do}
	for value, wantErr := range map[string]error{"1001": nil, "undeclared": nvrtc.ErrCompile} {
		want, _ := compiler.Compile(storing(value))
		got, err := tools.runNVRTC(storing(value))
		if !errors.Is(err, wantErr) || !reflect.DeepEqual(got, want) || !strings.Contains(got.PTX+got.Log, value) {
			t.Errorf("storing %s: %v\n%s%s", value, err, got.Log, got.PTX)
		}
	}
}

func TestAFailedDelegateCostsNoProgram(t *testing.T) {
	for name, delegate := range map[string]func([]byte) ([]byte, error){
		"dead":    func([]byte) ([]byte, error) { return nil, errors.New("killed") },
		"silent":  func([]byte) ([]byte, error) { return nil, nil },
		"misread": func(task []byte) ([]byte, error) { return cudaBackend{}.Do(task[:len(task)/2]) },
	} {
		tools := toolchain{compiler: testenv.NVRTC12(t), delegate: delegate}
		if out, err := tools.runNVRTC(storing("1002")); err != nil || !strings.Contains(out.PTX, "1002") {
			t.Errorf("a %s delegate: %v\n%s", name, err, out.PTX)
		}
	}
}

func TestCacheIsKeyedByAllThatMatters(t *testing.T) {
	source := backend.Source{
		Text:     "__global__ void k(float *x) { *x = N / *x; }",
		Kernels:  []string{"k"},
		Defines:  []backend.Define{{Name: "N", Value: "1"}},
		CacheDir: t.TempDir(),
	}
	var compilations int
	tools := toolchain{compiler: testenv.NVRTC12(t), target: "sm_70"}
	tools.delegate = func(task []byte) ([]byte, error) {
		compilations++
		return cudaBackend{}.Do(task)
	}
	compile := func(what string, want int) build {
		t.Helper()
		compilations = 0
		built, err := tools.compile(source)
		ok(t, err)
		if compilations != want {
			t.Fatalf("%s: NVRTC ran %d times, not %d", what, compilations, want)
		}
		return built
	}
	var first build
	for name, change := range map[string]func(){
		"a macro":    func() { source.Defines[0].Value = "2" },
		"the math":   func() { source.Math = backend.Fast },
		"an option":  func() { source.Options = []string{"--maxrregcount=32"} },
		"the text":   func() { source.Text += "\n" },
		"the target": func() { tools.target = "sm_52" },
	} {
		_, err := tools.compile(source)
		ok(t, err)
		change()
		first = compile("after a change of "+name, 1)
		if again := compile("with no change", 0); !reflect.DeepEqual(again, first) {
			t.Errorf("after a change of %s, the cache holds another program", name)
		}
	}
	files, _ := filepath.Glob(filepath.Join(source.CacheDir, "*"))
	for _, file := range files {
		ok(t, os.Truncate(file, 100))
	}
	if again := compile("with a damaged cache", 1); !reflect.DeepEqual(again, first) {
		t.Error("a damaged cache gave another program")
	}
}
