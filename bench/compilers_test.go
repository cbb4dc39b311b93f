package bench

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
)

func TestMain(m *testing.M) {
	ServeWorker(nil)
	os.Exit(m.Run())
}

func storing(value string) nvrtc.Input {
	return nvrtc.Input{Name: "k.cu", Text: "#include \"value.h\"\n__global__ void k(int *y) { *y = VALUE; }", Names: []string{"k"},
		Headers: map[string]string{"value.h": "#define VALUE " + value}, Options: []string{"--gpu-architecture=sm_70"}}
}

func delegated(t *testing.T) *compilers {
	pool := newCompilers()
	t.Cleanup(nvrtc.Delegate(pool.compile))
	t.Cleanup(func() {
		for len(pool.idle) > 0 {
			(<-pool.idle).stop()
		}
	})
	return pool
}

func TestWorkersCompileAsThisProcessDoes(t *testing.T) {
	compiler, values := testenv.NVRTC12(t), []string{"1001", "1002", "undeclared", "1004"}
	want := make([]nvrtc.Output, len(values))
	for i, value := range values {
		want[i], _ = compiler.Compile(storing(value))
	}
	pool := delegated(t)
	parallel.Each(int64(len(values)), 1, func(i int64) {
		got, err := compiler.Compile(storing(values[i]))
		if !reflect.DeepEqual(got, want[i]) || !strings.Contains(got.PTX+got.Log, values[i]) || errors.Is(err, nvrtc.ErrCompile) != (values[i] == "undeclared") {
			t.Errorf("storing %s: %v\n%s%s", values[i], err, got.Log, got.PTX)
		}
	})
	if len(pool.idle) == 0 {
		t.Error("no worker compiled")
	}
}

func TestADeadCompilerCostsNoProgram(t *testing.T) {
	compiler, pool := testenv.NVRTC12(t), delegated(t)
	for i, workers := range []int{1, 0, 1, 1} { // started, found dead, replaced, used again
		if i == 1 {
			worker := <-pool.idle
			kill(worker.(*process).cmd.Process)
			pool.idle <- worker
		}
		value := fmt.Sprint(1000 + i)
		if out, err := compiler.Compile(storing(value)); err != nil || !strings.Contains(out.PTX, value) || len(pool.idle) != workers {
			t.Fatalf("program %d left %d workers, not %d: %v\n%s", i, len(pool.idle), workers, err, out.PTX)
		}
	}
}
