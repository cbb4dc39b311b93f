package tune

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/workload"
)

func launchOf(kernel string, items int64, macros string) Launch {
	geometry := backend.Geometry{Global: backend.Dims{items, 3}, Local: backend.Dims{32}}
	return Launch{Kernel: kernel, Macros: workload.ParseParams(macros), Geometry: geometry}
}

// preprocess returns what a C compiler makes of a text after a kernel's header, or its complaint.
func preprocess(t *testing.T, answers []Answer, chosen, text string) string {
	t.Helper()
	var source strings.Builder
	if err := WriteKernelHeader(&source, answers, backend.CUDA); err != nil {
		t.Fatal(err)
	}
	cc := exec.CommandContext(t.Context(), "cc", "-E", "-P", "-std=c11", "-Werror", "-D"+chosen, "-x", "c", "-")
	cc.Stdin = strings.NewReader(source.String() + text)
	out, _ := cc.CombinedOutput()
	return strings.TrimSpace(string(out))
}

func TestAKernelsHeaderGivesWhatIsChosen(t *testing.T) {
	sized := func(size int64, tile string) []Launch {
		n := " N=" + backend.Dims{size}.String()
		return []Launch{launchOf("k", size, "TILE="+tile+" CAT(a,b)=a##b"+n)}
	}
	a := answerOf("w", "")
	a.Winners[0].Launches = sized(8, "1")
	a.Overall[0].AtSizes = []Sized{
		{Size: backend.Dims{8}, Launches: sized(8, "2")}, {Size: backend.Dims{100}, Launches: sized(100, "2")},
	}
	steps := answerOf("w", "")
	steps.Winners[0].Launches = []Launch{
		launchOf("ns::sum<2>", 64, "LOCAL_X=32 T=int"), launchOf("last", 1, "LOCAL_X=1 T=int"),
	}
	unsafe := answerOf("w", "")
	unsafe.Winners[0].Launches = []Launch{launchOf("k", 1, "A=1 /*")}

	for _, test := range []struct {
		answers            []Answer
		chosen, text, want string
	}{
		{[]Answer{a}, "W_CUDA_8", "TILE N CAT(1,2) TUNED_W_GRID_X TUNED_W_GRID_Y TUNED_W_BLOCK_Z", "1 8 12 1 3 1"},
		{[]Answer{a}, "NONE", "TILE N TUNED_W_100_GRID_X TUNED_W_100_GLOBAL_X TUNED_W_8_BLOCK_X", "2 N 4 128 32"},
		{[]Answer{a}, "TUNED_W_100", "TILE N", "2 100"},
		{[]Answer{steps}, "W_CUDA_8", "T LOCAL_X TUNED_W_NS_SUM_2_GRID_X TUNED_W_LAST_GRID_X", "int LOCAL_X 2 1"},
		{[]Answer{answerOf("w", "R=1"), answerOf("w", "R=2")}, "NONE", "", "such as W_R_1_CUDA."},
		{[]Answer{unsafe}, "W_CUDA_8", "", "Define A yourself"},
	} {
		got := preprocess(t, test.answers, test.chosen, test.text)
		if got != test.want && (test.text != "" || !strings.Contains(got, test.want)) {
			t.Errorf("%s with %s: got %q, want %q", test.text, test.chosen, got, test.want)
		}
	}
}

func TestAShellReadsTheFlagsAsTheyAre(t *testing.T) {
	l := Launch{Options: []string{"-w"}}
	want := ""
	for _, value := range []string{"unsigned int", `"it's"`, "$(echo no) `echo no` *;", "{1,2}", ""} {
		l.Macros = append(l.Macros, backend.Define{Name: "A", Value: value})
		want += "-DA=" + value + "\n"
	}
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+l.Flags()).Output()
	if err != nil || string(out) != want+"-w\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestNVCCUnrollsAKernelByItsHeader(t *testing.T) {
	testenv.Program(t, "nvcc")
	const kernel = `__global__ void k(T *y, int n) {
#if U > 1
#pragma unroll U
#endif
  for (int i = 0; i < n; i++) y[i] *= y[i + n];
}`
	l := launchOf("k", 8, "T=double U=3")
	l.unrolling = unrollingNames(kernel)
	a := answerOf("w", "")
	a.Overall[0].AtSizes = []Sized{{Launches: []Launch{l}}}
	var source strings.Builder
	if err := WriteKernelHeader(&source, []Answer{a}, backend.CUDA); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "k.cu")
	if err := os.WriteFile(path, []byte(source.String()+source.String()+kernel), 0o666); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "nvcc", "-ptx", path, "-o", path+".ptx").CombinedOutput()
	ptx, _ := os.ReadFile(path + ".ptx")
	const want = 3 + 1 // in the unrolled loop, and in the one for the rest
	if got := strings.Count(string(ptx), "mul.f64"); err != nil || got != want {
		t.Errorf("%d products, want %d: %v %s", got, want, err, out)
	}
}
