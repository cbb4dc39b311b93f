package formula

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

func evaluate(text string) (result string) {
	scope := Scope{Sums: true, Lookup: func(path []string, index func(*State) int64) (Value, error) {
		switch strings.Join(path, ".") {
		case "n":
			return Int(10), nil
		case "T":
			return Value{Text: "float"}, nil
		case "in", "p.x":
			if index != nil {
				return Value{Real: func(s *State) float64 { return float64(index(s)) / 2 }}, nil
			}
		}
		return Value{}, fmt.Errorf("no name %s", path[0])
	}}
	f, err := Parse(text)
	if err == nil {
		err = abort.Try(func() { result = f.Compile(scope).String() })
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return result
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"n/4":                                 "2.5",
		"div(n, 4) + 10*ceildiv(n, 4)":        "32",
		"ceildiv(-7, 2)":                      "-3",
		"-2^2 + 2**3":                         "4",
		"7 % 4 + 7.5 % 2":                     "4.5",
		"1M + 2K + 1e3 + 0x10":                "1051640",
		"2.5f * .5":                           "1.25",
		"9007199254740993 + 2":                "9007199254740995",
		"in[3] + p[n].x":                      "6.5",
		"n > 5 && not (n == 3) ? 1 : in[0.5]": "1",
		"0 <= n < 5":                          "0",
		`T == "float"`:                        "1",
		"min(3, n, 2.5) + max(1, 2) + clamp(n, 0, 4) + abs(-1)": "9.5",
		"sqrtf(16) + cos(pi)":             "3",
		"bitxor(n, bitshl(1, 3))":         "2",
		"sum(k, 0, n, in[k])":             "22.5",
		"sum(j, 0, 3, sum(k, j, 3, j*k))": "7",
		"sum(k, 5, 0, 1)":                 "0",
	} {
		if got := evaluate(text); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"4G * 4G":                           "does not fit in 64 bits",
		"9223372036854775807 + 1":           "does not fit",
		"n % 0":                             "divides by zero",
		"in[n/4]":                           "2.5 is not a whole number",
		"m + 1":                             "no name m",
		"sqr(2)":                            `the nearest is "sqrt"`,
		"pow(2)":                            "takes 2 arguments",
		"T + 1":                             `"float" is not a number`,
		"1 +":                               "is not an expression",
		"in[1][2]":                          "one index",
		"1..1e9":                            "no operator ..",
		"[1, 2]":                            "has no meaning",
		"rand()":                            "only fill and expect",
		"sum(n)":                            "sum(k, from, to, term)",
		"sum(j, 0, 1e6, sum(k, 0, 1e6, 1))": "over 1e+11 terms",
		strings.Repeat("1+", 1000) + "1":    "over the limit of 2000",
		`readFile("/etc/passwd")`:           "no function",
		"$env":                              "error",
		"n.String()":                        "has no meaning",
		`repeat("x", 1e9)`:                  "no function",
	} {
		if got := evaluate(text); !strings.HasPrefix(got, "error") || !strings.Contains(got, want) {
			t.Errorf("%.40s: got %s, want %q", text, got, want)
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	f.Add("sum(k, 0, n, in[k]^2) > 1K ? -p[1].x : ceildiv(n, 3)")
	f.Fuzz(func(t *testing.T, text string) {
		if first, second := evaluate(text), evaluate(text); first != second {
			t.Errorf("%s, then %s", first, second)
		}
	})
}
