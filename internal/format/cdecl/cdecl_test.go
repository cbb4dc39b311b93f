package cdecl

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

func parse(t *testing.T, language backend.Language, text string) *Unit {
	t.Helper()
	u, err := Parse("k"+language.Extension, text, preprocess.Options{Language: language})
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func signatures(functions []*Function) string {
	var all []string
	for _, f := range functions {
		all = append(all, f.Signature())
	}
	return strings.Join(all, "; ")
}

const hostFile = `#include "absent.h"
REGISTER_TEST(a, b)
template <class T> struct Pick { typedef float Type; };
template <> struct Pick<double> { typedef double4 Type; };
// __global__ void commented() {}
const char *text = "__global__ void quoted() {";
struct Timer : Base<1, (2 > 1)> { Timer() : a{1}, b(2) {} bool operator<(const Timer &) const { return 0; } int a, b; };
old(a, b, c) float c, *b; { return a; }
namespace ops { inline namespace v2 { namespace { extern "C++" {
template <typename T, int N = (1 > 0) + 3> __global__ void __launch_bounds__(N * 32, 2)
scale(const typename Pick<T>::Type *__restrict__ in, T out[][N], unsigned long long int n) { if (n < 1) {} }
} } } }
#ifdef DOUBLE
typedef double real;
#else
using real = float;
#endif
API_MACRO __global__ void both(const int n, real *const x) {}
static __global__ void both(int n, std::uint8_t (*x)[3]) {}
template <class T> void run(T *x) { const int n = 2 * 4; ops::scale<T, n><<<dim3(1, 2), 64>>>(x, f(1, 2), 3); }
template void run<double>(double *);
int main() { run<int>(0); }
`

func TestKernelsAreFoundAmongHostCode(t *testing.T) {
	u := parse(t, backend.CUDACpp, hostFile)
	expect(t, signatures(u.Kernels()), "ops::scale<typename T, int N = (1 > 0) + 3>"+
		"(const Pick<T>::Type *, T (*)[], unsigned long long); both(int, float *); both(int, uint8_t (*)[3])")
	expect(t, signatures(u.Find("old")), "old(int, float *, float)")
	scale := u.Kernels()[0]
	expect(t, []int{scale.First, scale.Last}, "[10 11]")
	expect(t, scale.Instances, "[[double 8] [int 8]]")
	launch := scale.Launches[0]
	expect(t, []any{launch.In.Name, preprocess.Join(launch.Config[0]), len(launch.Args)}, "[run dim3(1, 2) 3]")
}

func TestATemplateIsInstantiated(t *testing.T) {
	u := parse(t, backend.CUDACpp, hostFile)
	found := u.Find("ops::v2::scale<double>")
	expect(t, signatures(found), "ops::scale<double, 4>(const double4 *, double (*)[4], unsigned long long)")
	threads, _ := found[0].Scope.Eval(found[0].LaunchBounds[0])
	expect(t, threads, "128")
	expect(t, u.Kernels()[0].Instantiate([]string{"real", "2"}).Params[0].Type, "const float *")
}

func TestEachOverloadHasASpellingThatPicksIt(t *testing.T) {
	u := parse(t, backend.CUDACpp, hostFile)
	overloads := u.Find("both")
	expect(t, u.Spelling(overloads[0]), "(void (*)(int, float *))both")
	for _, f := range overloads {
		if found := u.Find(u.Spelling(f)); len(found) != 1 || found[0] != f {
			t.Errorf("%s finds %s", u.Spelling(f), signatures(found))
		}
	}
	expect(t, signatures(u.Find("static_cast<void (*)(int, real *)>(&both)")), "both(int, float *)")
}

func TestAnArrayThatAnUnknownMacroDeclaresIsAPointer(t *testing.T) {
	params := ParseParams("real ARRAY_2D(a, N, N), int f(int)")
	expect(t, []any{params[0].Name, params[0].Type, params[1].Name, params[1].Type.Function}, "[a real * f true]")
}

func TestOpenCLParameters(t *testing.T) {
	u := parse(t, backend.OpenCLC, `#define W 16
typedef global const float4 *input;
constant sampler_t s = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
float helper(float x) { return x; }
kernel __attribute__((reqd_work_group_size(W, W / 2, 1), vec_type_hint(float4)))
void k(input a, __constant uint *b, local unsigned *restrict c, write_only image2d_t d, float e[8]) {}`)
	k := u.Kernels()[0]
	var got []string
	for _, p := range k.Params {
		got = append(got, fmt.Sprint(p.Name, ":", p.Type, ":", p.Type.Space, p.Type.Access, p.Extent))
	}
	expect(t, got, "[a:const float4 *:1 0 0 b:const uint *:2 0 0 c:unsigned int *:3 0 0 d:image2d_t:0 1 0 e:float *:0 0 8]")
	height, _ := k.Scope.Eval(k.RequiredSize[1])
	expect(t, height, "8")
	expect(t, u.Functions[0].Side == Device, "true")
	expect(t, preprocess.Join(u.Variable("s").Init), "CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP")
}

const records = `typedef struct Node Node;
enum { SIDES = 2, CORNERS };
struct Node { Node *next; unsigned flag : 1; };
typedef struct __align__(16) { float x, *y, z[2][SIDES]; } Point, *Points;
#pragma pack(push, 2)
namespace mesh { class Cell : public Node {
  static const int N = CORNERS + 1; Point corner[N];
public:
  union { int i; float f; }; alignas(8) struct Inner { char c; } inner;
  __device__ float area() const { return 0; }
}; }
#pragma pack(pop)
template <class T, int N> struct Vec { T v[N]; };
template <class T> using Three = Vec<T, 3>;
`

func TestRecords(t *testing.T) {
	u := parse(t, backend.CUDACpp, records)
	for name, want := range map[string]string{
		"Node":        "Node 0 0 [next:Node * flag:unsigned int]",
		"Points":      "Point * 16 0 [x:float y:float * z:float [2][2]]",
		"mesh::Cell":  "mesh::Cell 0 2 [next:Node * flag:unsigned int corner:Point [4] : inner:mesh::Cell::Inner]",
		"Three<half>": "Vec<half, 3> 0 0 [v:half [3]]",
	} {
		typ, known := u.Type(name)
		if !known {
			t.Fatalf("%s is not known", name)
		}
		var fields []string
		for _, f := range typ.Record.AllFields() {
			fields = append(fields, f.Name+":"+f.Type.String())
		}
		expect(t, fmt.Sprint(typ, typ.Record.Align, typ.Record.Pack, fields), want)
	}
	if _, known := u.Type("Absent"); known {
		t.Error("a type that nothing declares is known")
	}
}

const constants = `#define TWICE(x) (2 * (x))
constexpr int square(int x) { return x * x; }
constexpr int endless(int x) { return endless(x) + endless(x); }
namespace a { const unsigned N = TWICE(square(3)), M{N + 1}; enum class E : char { A = -2, B }; }
int changing = 4; const float half_way = 1;
namespace fir { __device__ __constant__ float taps[] = {1, 2, 3}; }
texture<float4, 2, cudaReadModeElementType> tex;
`

func TestConstantsAndVariables(t *testing.T) {
	u := parse(t, backend.CUDACpp, constants)
	for text, want := range map[string]string{
		"a::M": "19 true", "(int)a::E::B": "-1 true", "sizeof(float4) / max(1, 2)": "8 true", "~0u >> 28": "15 true",
		"changing": "0 false", "half_way / 2": "0 false", "endless(1)": "0 false", "1 / 0": "0 false",
	} {
		expect(t, text+": "+fmt.Sprint(u.Constant(text)), text+": "+want)
	}
	taps := u.Variable("fir::taps")
	expect(t, []any{taps.Name, taps.Type, taps.Type.Space == Constant}, "[fir::taps float [3] true]")
	expect(t, []any{u.Variable("tex").IsImage(), u.Variable("tex").Type.Args}, "[true [float4 2 cudaReadModeElementType]]")
}

func TestParseTypeTellsDeclarationsFromExpressions(t *testing.T) {
	u := parse(t, backend.CUDACpp, "typedef float real; __global__ void k(int n) {}")
	for text, want := range map[string]int{
		"const real *p = 0": 3, "unsigned i": 1, "cg::grid_group g": 3, "float4)": 1,
		"n * m": 0, "unknown * m": 0, "return x": 0, "f(x)": 0, "i < n": 0,
	} {
		if _, used := u.Kernels()[0].Scope.ParseType(preprocess.Lex(text)); used != want {
			t.Errorf("%s: took %d tokens", text, used)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(hostFile)
	f.Add("template")
	f.Add("namespace;=")
	f.Add("template<__attribute__((( void k(){")
	f.Add("template <int N> struct A { A<N + 1> a; A<N + 2> b; }; A<0> a; struct B : B {};")
	f.Add("typedef struct { enum E { A } e; int (*f[2])(int); } P; __kernel void k(P *p) {")
	f.Fuzz(exercise)
}

// exercise asks everything of a text. Whatever that is, nothing may panic or hang, and a cut keeps the lines.
func exercise(t *testing.T, text string) {
	text = strings.ReplaceAll(text, "include", "") // so that no file is read
	u, err := Parse("k.cu", text, preprocess.Options{Language: backend.CUDACpp})
	if err != nil {
		return
	}
	var roots []string
	for _, f := range u.Kernels() {
		roots = append(roots, u.Spelling(f.Instantiate([]string{"int"})))
		u.Find(roots[len(roots)-1])
		f.Locals()
	}
	for _, r := range slices.Clone(u.Records) {
		r.AllFields()
	}
	u.HasNonsense()
	var edits []preprocess.Edit
	for _, tokens := range u.Cut(roots, func(string) bool { return true }).Dropped {
		edits = append(edits, preprocess.Edit{Tokens: tokens})
	}
	if cut := u.Rewrite(edits, nil).Text; strings.Count(cut, "\n") != strings.Count(text, "\n") {
		t.Errorf("the lines of\n%s\nare not those of\n%s", cut, text)
	}
}

func TestDamagedSourcesDoNoHarm(t *testing.T) {
	words := regexp.MustCompile(`\w+|[<>:.]+|(?s).`).FindAllString(hostFile+records+constants, -1)
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		start := random.IntN(len(words))
		damaged := slices.Clone(words[start:min(len(words), start+1+random.IntN(400))])
		for range random.IntN(8) {
			damaged[random.IntN(len(damaged))] = words[random.IntN(len(words))]
		}
		exercise(t, strings.Join(damaged, ""))
	}
}
