package ctype

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	_ "github.com/twinbench/twinbench/backend/cuda"
	"github.com/twinbench/twinbench/internal/testenv"
)

// spelt gives a layout's size and alignment, and then its lanes or why it has none.
func spelt(l *Layout) string {
	text := fmt.Sprintf("%d/%d", l.Type.Stride, l.Alignment)
	if l.Opaque != "" {
		return text + " " + l.Opaque
	}
	for _, lane := range l.Type.Lanes {
		text += fmt.Sprintf(" %s %s@%d", lane.Kind, lane.Name, lane.Offset)
		if values := l.Values[lane.Name]; values != nil {
			text += fmt.Sprint(values)
		}
	}
	return text
}

const inBoth = `
typedef float real;
typedef float2 pair;
typedef int triple[3];
enum Mode { OFF, ON = 4 };
struct Mixed { char tag; double x; short n[1][2]; };
typedef struct { char tag; float3 v; } Vector;
typedef struct __attribute__((aligned(32))) { int n; } Aligned;
struct Loose { char a; int b __attribute__((aligned(8))); };
#pragma pack(push, 2)
struct Packed { char a; double b; };
#pragma pack(pop)
struct Nested { bool on; struct { enum Mode mode; } inner[2]; };
struct Views { union { struct { float x, y; }; float v[2]; }; };
struct Union { int tag; union { float f; int i; } as; };
struct Bits { unsigned a : 3, b : 7; char c; };
struct Huge { float a[200][100]; };
`

var layoutsInBoth = map[string]string{
	"real":    "4/4 float @0",
	"pair":    "8/8 float x@0 float y@4",
	"triple":  "12/4 int [0]@0 int [1]@4 int [2]@8",
	"Mode":    "4/4 int @0[{OFF 0} {ON 4}]",
	"Mixed":   "24/8 char tag@0 double x@8 short n[0][0]@16 short n[0][1]@18",
	"Aligned": "32/32 int n@0",
	"Loose":   "16/8 char a@0 int b@8",
	"Packed":  "10/2 char a@0 double b@2",
	"Nested":  "12/4 uchar on@0[{false 0} {true 1}] int inner[0].mode@4[{OFF 0} {ON 4}] int inner[1].mode@8[{OFF 0} {ON 4}]",
	"Views":   "8/4 float x@0 float y@4",
	"Union":   "8/4 its member as is or has a union of unlike members",
	"Bits":    "4/4 its member a is a bit-field",
	"Huge":    "80000/4 it is over the limit of 16384 numbers in an element",
}

func check(t *testing.T, api backend.API, text string, layouts map[string]string) {
	t.Helper()
	for name, want := range layouts {
		l, err := Resolve(api, backend.Source{Name: "k", Text: text}, name)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got := spelt(l); got != want || l.Told != (api == backend.CUDA) {
			t.Errorf("%s in %s, told by the compiler: %v\n got %s\nwant %s", name, api, l.Told, got, want)
		}
	}
}

func TestLayoutsWorkedOutFromDeclarations(t *testing.T) {
	check(t, backend.OpenCL, inBoth, layoutsInBoth)
	check(t, backend.OpenCL, inBoth+"struct Link { global float *to; };", map[string]string{
		"Vector": "32/16 char tag@0 float v.x@16 float v.y@20 float v.z@24",
		"Link":   "8/8 its member to is a pointer",
	})
}

func TestLayoutsToldByTheCompiler(t *testing.T) {
	testenv.NVRTC12(t)
	check(t, backend.CUDA, inBoth, layoutsInBoth)
	check(t, backend.CUDA, inBoth+`
namespace sim {
struct Empty {};
class Base : Empty { int id; char c; };
template <class T, int N = 2> struct Cell : Base { char id; T v[N]; static int count; };
}
struct Shape { __device__ virtual float area() { return side; } float side; };
enum class Small : unsigned char { Top = 200 };
int main() { return 0; }`, map[string]string{
		"Vector":           "16/4 char tag@0 float v.x@4 float v.y@8 float v.z@12",
		"sim::Cell<short>": "12/4 int id_@0 char c@4 char id@5 short v[0]@6 short v[1]@8",
		"Base":             "8/4 int id@0 char c@4",
		"Shape":            "16/8 it is a class with a pointer to its virtual functions",
		"Small":            "1/1 uchar @0[{Top 200}]",
	})
	check(t, backend.CUDA, "#include <cuda_fp16.h>\nstruct H { __half a; __half2 b; };", map[string]string{
		"H": "8/4 half a@0 half b.x@4 half b.y@6",
	})
}

func TestWhatCannotBeResolvedIsExplained(t *testing.T) {
	testenv.NVRTC12(t)
	for _, api := range []backend.API{backend.CUDA, backend.OpenCL} {
		_, err := Resolve(api, backend.Source{Name: "k", Text: "struct Cell { int n; };"}, "Cel")
		if unknown, ok := errors.AsType[*UnknownError](err); !ok || fmt.Sprint(unknown.Declared) != "[Cell]" {
			t.Errorf("%s: a misspelt name gave %v", api, err)
		}
	}
	for api, want := range map[backend.API]string{
		backend.CUDA:   `k does not compile:` + "\n" + `k(1): error: identifier "N" is undefined`,
		backend.OpenCL: "the length of float [] is not known",
	} {
		_, err := Resolve(api, backend.Source{Name: "k", Text: "struct Row { float a[N]; };"}, "Row")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", api, err, want)
		}
	}
}

func TestOnlyMacrosThatCanShapeATypeAskAnew(t *testing.T) {
	const text = `#define WIDTH (2 * HALF)
#define STEP UNROLL
#if WIDE
typedef double real;
#endif
typedef struct __align__(ALIGN) { float a[WIDTH]; T b; } Row;
constexpr int twice() { return 2 * FOLDED; }
template <class U> __global__ void __launch_bounds__(BLOCK) k(Row *rows) {
#if FAST
	for (int i = 0; i < 8; i += STEP) { rows[i].b = BLOCK; }
#endif
}`
	ask := func(macro, value string) question {
		defines := []backend.Define{{Name: "T", Value: "ELEMENT"}, {Name: macro, Value: value}}
		return questionAbout(backend.CUDA, backend.Source{Name: "k", Text: text, Defines: defines}, "Row<ARGUMENT>")
	}
	for macros, matter := range map[string]bool{"HALF WIDE ALIGN ELEMENT FOLDED ARGUMENT": true, "UNROLL BLOCK FAST": false} {
		for macro := range strings.FieldsSeq(macros) {
			if differs := ask(macro, "1") != ask(macro, "2"); differs != matter {
				t.Errorf("%s asks anew: %v", macro, differs)
			}
		}
	}
}
