package csource

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/cdecl"
)

const sample = `#define BRACE { \
    __global__ void hidden() {}
// __global__ void commented(int x) {}
#ifdef __CUDACC__
__global__ void __launch_bounds__(256, 2)
first(int n) { puts("__global__ void quoted() {"); }
#else
kernel void second(local uint *l) {}
#endif
int main(void) {
}
`

func TestFunctionsAreFoundInAnyBranch(t *testing.T) {
	var got []string
	for _, f := range InAnyBranch(sample, backend.Language{}) {
		got = append(got, fmt.Sprint(f.Name, " ", f.First, "-", f.Last, " ", f.Side == cdecl.Kernel))
	}
	if want := []string{"first 5-6 true", "second 8-8 true", "main 10-11 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestZeroBytesInASourceAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "k.cl")
	if err := os.WriteFile(path, []byte("// a\n\x00kernel void k() {}"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadTree(path, nil); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
		t.Errorf("got %v", err)
	}
}
