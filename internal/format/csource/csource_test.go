package csource

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const sample = `#define BRACE { \
    __global__ void hidden() {}
// __global__ void commented(int x) {}
struct S { void method() {} int a, b; };
const char *text = "__global__ void quoted() {";
__global__ void declared(int n);
namespace a { namespace { extern "C" {
template <typename T, int N = (1 > 0)>
__global__ void __launch_bounds__(256, 2)
first(const T *__restrict__ in, T *const out, unsigned long long n, std::array<int, 2> pair, float rows[]) { if (n) {} }
} } }
int main(void) {
}
kernel __attribute__((reqd_work_group_size(8, 1, 1))) void second(__constant float4 *k, local uint *l, uint) {}
`

func TestFunctions(t *testing.T) {
	var got strings.Builder
	for _, f := range Functions(sample) {
		fmt.Fprintf(&got, "%s kernel=%v host=%v %d-%d %v\n", f.Name, f.Kernel, f.Host, f.First, f.Last, f.Params)
	}
	const want = `a::first kernel=true host=false 8-10 [{in T true true false } {out T true false false } ` +
		`{n unsigned long long false false false } {pair std::array<int, 2> false false false } ` +
		`{rows float true false false }]
main kernel=false host=true 12-13 []
second kernel=true host=false 14-14 [{k float4 true true false } {l uint true false true } { uint false false false }]
`
	if got.String() != want {
		t.Errorf("got\n%s", &got)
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

func FuzzFunctions(f *testing.F) {
	f.Add(sample)
	f.Add("template<__attribute__((( void k(){")
	f.Add("typedef struct { float x, y; } P; __kernel void k(P *p) {")
	f.Fuzz(func(t *testing.T, text string) {
		for _, function := range Functions(text) {
			inOrder := slices.IsSorted([]int{1, function.First, function.Last, strings.Count(text, "\n") + 1})
			if function.Name == "" || !inOrder {
				t.Errorf("%+v", function)
			}
			for _, p := range function.Params {
				Fields(text, Alias(text, p.Type)+p.Type)
			}
		}
	})
}
