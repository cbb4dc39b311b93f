package tune

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/workload"
)

var card = backend.Info{API: backend.CUDA, ID: "cuda:0", Name: "A */ card \\"}

// answerOf returns an answer whose winner, at size 8 and overall, has a local size of 32 and some parameters.
func answerOf(name, problem string, params ...backend.Define) Answer {
	best := Config{Variant: "v", Local: backend.Dims{32}, Params: params}
	return Answer{
		Workload: name, Problem: problem,
		Winners: []Winner{{Device: card, Size: backend.Dims{8}, Best: &best}},
		Overall: []Overall{{Device: card, Config: best}},
	}
}

// compileHeader compiles a header, in which no name may come twice, and a condition on its macros.
func compileHeader(t *testing.T, answers []Answer, condition string) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		testenv.Missing(t, "cc")
	}
	var header strings.Builder
	if err := WriteHeader(&header, answers); err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(header.String()) {
		if rest, ok := strings.CutPrefix(line, "#define "); ok {
			name, _, _ := strings.Cut(rest, " ")
			if seen[name] {
				t.Errorf("%s is defined twice", name)
			}
			seen[name] = true
		}
	}
	for _, standard := range []string{"-std=c11", "-std=gnu11"} { // one has trigraphs, and the other raw strings
		cc := exec.CommandContext(t.Context(), "cc", standard, "-Wall", "-Werror", "-fsyntax-only", "-x", "c", "-")
		cc.Stdin = strings.NewReader(fmt.Sprintf("%s_Static_assert(%s, \"\");\n", &header, condition))
		if out, err := cc.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	}
}

func TestNamesThatWouldCollideAreSetApart(t *testing.T) {
	var answers []Answer
	for i, problem := range []string{"S=-1", "S=1", "S=0.5", "S=0_5", "S=a", "S=A", "S=+", "S=*/", "S=-7", "S=m1"} {
		answers = append(answers, answerOf("w", problem, backend.Define{Name: "N", Value: fmt.Sprint(i)}))
	}
	answers = append(answers,
		answerOf("a-b", "", backend.Define{Name: "N", Value: "20"}),
		answerOf("a.b", "", backend.Define{Name: "N", Value: "21"}),
		answerOf("p", "", workload.ParseParams("VARIANT=1 LOCAL_X=2 LOCAL_Y=3 PARAM_VARIANT=4 8_LOCAL_X=5")...),
	)
	compileHeader(t, answers, `W_S_m1_CUDA_N == 0 && W_S_1_CUDA_N == 1 &&
		W_S_0p5_CUDA_8_N == 2 && W_S_0_5_CUDA_N == 3 &&
		W_S_a_CUDA_N == 4 && W_S_A_CUDA_N == 5 && W_S_CUDA_N == 6 && W_S_CUDA_2_N == 7 &&
		W_S_7_CUDA_N == 8 && W_S_M1_CUDA_N == 9 && A_B_CUDA_N == 20 && A_B_CUDA_2_N == 21 &&
		sizeof P_CUDA_VARIANT == 2 && P_CUDA_LOCAL_X == 32 && P_CUDA_LOCAL_Y == 3 && P_CUDA_PARAM_VARIANT == 4 &&
		P_CUDA_PARAM_VARIANT_2 == 1 && P_CUDA_PARAM_LOCAL_X == 2`)
}

func TestNoValueReachesPastItsMacro(t *testing.T) {
	pieces := []string{
		`\`, "/", "*", "??/", "?", `"`, "'", "\n", "\r", " ", "#", "%:",
		`R"(`, "__VA_ARGS__", "\u202e", "\xff", "\x00", "1",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var answers []Answer
	conditions := []string{"1"}
	for i := range 1000 {
		var value string
		for range 1 + random.IntN(4) {
			value += pieces[random.IntN(len(pieces))]
		}
		a := answerOf(fmt.Sprint("w", i), "", workload.Params{{Name: "A", Value: value}, {Name: "B", Value: "7"}}...)
		a.Overall[0].Config.Variant = value
		answers = append(answers, a)
		intact := fmt.Sprintf("W%d_CUDA_B == 7 && sizeof W%[1]d_CUDA_VARIANT == %d", i, len(value)+1)
		conditions = append(conditions, intact)
	}
	compileHeader(t, answers, strings.Join(conditions, " &&\n"))
}

func TestValuesThatAreCodeStayCode(t *testing.T) {
	values := []string{"-1", "0.5f", "unsigned int", "a ? b : c", "4/2*1", `"a//b"`, `'\''`, "pair<int, 2>"}
	for _, value := range values {
		if got := macroValue(value); got != value {
			t.Errorf("%s became %s", value, got)
		}
	}
}
