package python

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/internal/testenv"
)

var variables = map[string]Value{"x": int64(48), "y": int64(-7), "ProblemSize": List{int64(100), int64(37)}}

func evaluate(text string) (Value, error) {
	e, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return e.Eval(func(name string) Value { return variables[name] }, 10_000)
}

// repr spells a value as the script of [TestValuesAreThoseOfPython] does.
func repr(v Value) string {
	items, ok := Items(v)
	if !ok {
		return Text(v)
	}
	var parts []string
	for _, item := range items {
		parts = append(parts, repr(item))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

const oracle = `
import math, sys
x, y, ProblemSize = 48, -7, [100, 37]
def show(v):
    if isinstance(v, set): v = sorted(v)
    return str(v) if isinstance(v, (int, float, str)) else "[" + " ".join(map(show, v)) + "]"
for line in sys.stdin:
    try: print(show(eval(line)))
    except ZeroDivisionError: print("division by zero")
    except Exception: print("error")
`

var written = strings.Split(`[1, 2, 4] + list(range(32, 128+1, 32))
[2**i for i in range(6)]
[i*j for i in range(1, 4) if i != 2 for j in range(i) if j]
[x for x in range(x // 16)] + [x]
[a*b for a, b in zip((1, 2), [3, 4, 5])]
1, 2, 3
(4,)
range(10, 0, -3)
range(5, 5)
sorted({3, 1, 2, 1})
list(reversed(range(3))) * 2
32 <= x * 2 <= 64
1 < 2 == 2 != 3 > y
x == 1 and y == 0 or x
0 and 1 / 0
not x % 16 == 0
x % 32 not in (0, 16)
'a' in ['a', "b"] and 'lo' in "float"
1 if x < 0 else 2 if y < 0 else 3
-2**2, 2**-1, 2**3**2, y // 2, y % 4, 7 % -4, y / 2, -7.5 // 2, -7.5 % 2
x & 16 == 16, 1 << 4 | 1, ~x ^ 3, y >> 1
(x * 6364136223846793005 + 1) % 2**64
2**53 + 1 == 2.0**53, 2**63, -2**63 // -1
True + True, True * 2.0, 1 == 1.0, (1, 2) == [1, 2], (1, 2) < (1, 3)
ProblemSize[0] + ProblemSize[-1], [1, 2, 3, 4, 5][1:], [1, 2, 3, 4, 5][::-2], "float4"[:-1], [1, 2][-9:9]
max(ProblemSize), min(x, 3.5, 7), sum(i for i in range(5)), len(range(7)), abs(y), any([0, 0]), all([])
int(-2.7), float(3), round(2.5), round(3.5), round(2.675, 2), int("12"), bool(""), divmod(y, 2), pow(2, 5)
math.ceil(x / 5), math.floor(y / 2), math.log2(64), math.sqrt(16), math.gcd(x, 18), math.prod([2, 3])
['float' + str(n) for n in (2, 4)], 'it\'s'
0x1F, 0b11, 0o17, 1_000, 1e3, .5, 1., 1e-5, 1e16, 0.1 + 0.2, 00
ProblemSize[2]
range(2.0)
1 < 'a'
[1] + (2,)
010
max([])
x // 0`, "\n")

// randomExpression joins small numbers by any operators, without brackets where it can, so that precedence counts.
func randomExpression(r *rand.Rand, depth int) string {
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[r.IntN(len(all))]
	}
	if depth == 0 {
		return pick("0 1 2 3 7 x y -x 0.5 2.0 True 2**2 ~3 3000000000")
	}
	a, b := randomExpression(r, depth-1), randomExpression(r, r.IntN(depth))
	switch r.IntN(8) {
	case 0:
		return "(" + a + ")"
	case 1:
		return "(not " + a + ")"
	case 2:
		return fmt.Sprintf("(%s if %s else 5)", a, b)
	}
	return a + " " + pick("+ - * / // % + - * // % < <= == != > >= and or & | ^ >>") + " " + b
}

func TestValuesAreThoseOfPython(t *testing.T) {
	texts := slices.Clone(written)
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		texts = append(texts, randomExpression(r, 3))
	}
	python := exec.Command(testenv.Python(t), "-W", "ignore", "-c", oracle)
	python.Stdin = strings.NewReader(strings.Join(texts, "\n"))
	out, err := python.Output()
	wants := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(wants) != len(texts) {
		t.Fatalf("%d answers to %d expressions: %v", len(wants), len(texts), err)
	}
	for i, text := range texts {
		v, err := evaluate(text)
		got := repr(v)
		if errors.Is(err, ErrDivision) {
			got = err.Error()
		} else if err != nil {
			got = "error"
		}
		if got != wants[i] {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, wants[i])
		}
	}
}

func TestWhatIsNotSupportedIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"open('f')":                      "function open",
		"__import__('os')":               "function __import__",
		"numpy.arange(3)":                "function numpy.arange",
		"x.real":                         "x.real is not",
		"[1].count(1)":                   "attribute .count",
		"lambda p: p":                    `"lambda"`,
		"x > 1 && y":                     `write "and"`,
		"sorted([1], reverse=True)":      "by name",
		"[1, 2":                          `lacks a "]"`,
		"x +":                            "ends too soon",
		" ":                              "empty",
		"z":                              `no name "z"`,
		`'\x41'`:                         `escape \x`,
		"9**9**9":                        "256 bits",
		"1 << 10**12":                    "256 bits",
		"range(10**18)":                  "10000 steps",
		"[0] * 10**18":                   "10000 steps",
		"'a' * 10**9":                    "10000 steps",
		"[[0]*999]*999 == [[0]*999]*999": "10000 steps",
		"[0 for a in range(200) for b in range(200)]": "10000 steps",
		strings.Repeat("(", 5000):                     "100 levels",
		strings.Repeat("-", 5000):                     "100 levels",
		"x" + strings.Repeat("[0]", 5000):             "100 levels",
		strings.Repeat("1+", 60_000):                  "limit of " + strconv.Itoa(maxLength),
	} {
		if _, err := evaluate(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %v, want %s", text, err, want)
		}
	}
}

func TestNamesLeaveOutAComprehensionsOwn(t *testing.T) {
	e, err := Parse("[i * a for i in range(b) for j in range(i) if j < c] + [k for k in k] + [max(j, a)]")
	if want := []string{"b", "c", "a", "k", "j"}; err != nil || !slices.Equal(e.Names, want) {
		t.Errorf("got %v, %v", e.Names, err)
	}
}
