package preprocess

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
)

func spelled(tokens []Token) string {
	var texts []string
	for _, t := range tokens {
		texts = append(texts, t.Text)
	}
	return strings.Join(texts, " ")
}

// write saves pairs of a name and a text in a new folder, and returns the first file's path.
func write(t *testing.T, files ...string) string {
	t.Helper()
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(folder, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, files[0])
}

func TestTokensAreTheCompilers(t *testing.T) {
	options := Options{Language: backend.CUDACpp, Defines: []backend.Define{{Name: "IDX(i,j)", Value: "i*n+j"}}}
	for text, want := range map[string]string{
		"IDX(a[1], (b, c))":                                                            "a [ 1 ] * n + ( b , c )",
		"#define a a + b\n#define b a\na":                                              "a + a",
		"#define f(x) x f\nf(1)(2) f":                                                  "1 f ( 2 ) f",
		"#define f (x)\n#define g f\ng(1)":                                             "( x ) ( 1 )",
		"#define f(x) 2*x\n#define g f\ng\n(f(1))":                                     "2 * 2 * 1",
		"#define S(x) #x\n#define T(x) S(x)\n#define N 4\nS(N) T(N)":                   `"N" "4"`,
		"#define C(a,b,c) a##b##c\n#define N 4\nC(x,N,1) C(,,y) C(p,,q) z C(,u,v)":     "xN1 y pq z uv",
		"#define P(f, ...) p(f, ##__VA_ARGS__)\nP(1) P(1, 2, 3)":                       "p ( 1 ) p ( 1 , 2 , 3 )",
		"#define P(f, ...) f __VA_OPT__(+ __VA_ARGS__)\nP(1) P(1, 2)":                  "1 1 + 2",
		"#if __CUDA_ARCH__ >= 700 && !defined X\na\n#elif 1\nb\n#else\nc\n#endif":      "a",
		"#if 0\ndon't\n#if 1\na\n#else\nb\n#endif\n#elif -1 < 0u\nc\n#else\nd\n#endif": "d",
		"#if 0 && 1/0 || __has_include(<none.h>) || __has_feature(x)\na\n#endif\nb":    "b",
		"#define N 1\n#undef N\nN /* x\n# y */ // z \\\n w\n__LINE__":                  "N 6",
		"#define N 4\n#pragma unroll N\n_Pragma(\"pack(1)\")":                          "#pragma unroll 4 #pragma pack(1)",
		"k<<<1'000, 1e-3f>>>(R\"x(a\")x\", '\\'', lo\\\nng)":                           `k <<< 1'000 , 1e-3f >>> ( R"x(a")x" , '\'' , long )`,
	} {
		file, err := Text("k.cu", text, options)
		if err != nil {
			t.Fatal(err)
		}
		if got := spelled(file.Tokens); got != want {
			t.Errorf("%q gives %s, not %s", text, got, want)
		}
	}
}

func TestTokensKnowWhereTheyCameFrom(t *testing.T) {
	path := write(t,
		"k.cl", "\ufeff#include \"sub/a.h\"\r\n#define NAME <b.h>\r\n#include NAME\r\n#include <GL/gl.h>\r\nTILE\r\n#line 40 \"x.cl\"\r\nz",
		"sub/a.h", "#pragma once\n#include \"a.h\"\n#define TILE SIDE\n#define SIDE 8\na",
		"b.h", "#ifndef B\n#define B\n#include \"b.h\"\nb\n#endif")
	file, err := Read(path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, token := range file.Tokens {
		got = append(got, fmt.Sprint(token.Text, "@", filepath.Base(token.File), ":", token.Line, token.Macros()))
	}
	if want := "[a@a.h:5 [] b@b.h:4 [] 8@k.cl:5 [TILE SIDE] z@x.cl:40 []]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
	if len(file.Missing) != 1 || file.Missing[0] != (Header{Name: "GL/gl.h", File: path, Line: 4}) {
		t.Errorf("missing: %v", file.Missing)
	}
}

func TestWhatCanBeSetFromOutsideIsListed(t *testing.T) {
	file, err := Text("k.cl", `#ifndef TILE
#define TILE 16
#endif
#if !defined(N) && WIDTH < 2
#define NI TILE * 2
#error set N
#endif`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	tile, ni := file.Macros["TILE"], file.Macros["NI"]
	got := fmt.Sprint(tile.Overridable, ni.Overridable, ni.Guards, file.Undefined, file.Errors, Join(file.Expand("NI+1")))
	if want := "true false [N WIDTH] [{N false k.cl 4} {WIDTH true k.cl 4}] [{set N k.cl 6}]16 * 2+1"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "#define M%d M%d M%[2]d\n", i, i+1)
	}
	for text, want := range map[string]string{
		doubling.String() + "#define M60\nM0":                                                               "the macros pass the limit",
		"#define f(x) x\n" + strings.Repeat("f(", 300) + strings.Repeat(")", 300):                           "nested over 200 deep",
		"#define C(x) x##x\n#define D(x) C(x)\n" + strings.Repeat("D(", 60) + "a" + strings.Repeat(")", 60): "pass the limit",
		`#include "k.cu"`:  "k.cu may include itself",
		"// a\n\x00int a;": "save it as UTF-8",
	} {
		if _, err := Read(write(t, "k.cu", text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %s", err, want)
		}
	}
}
