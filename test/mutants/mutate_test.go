package mutants

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// mutation replaces a stretch of a source.
type mutation struct {
	kind       string
	start, end int
	with       string
}

func (m mutation) apply(source string) string { return source[:m.start] + m.with + source[m.end:] }

// describe quotes the change with a little of its line, which tells it from others without a line number.
func (m mutation) describe(source string) string {
	const context = 16
	before := source[max(m.start-context, 0):m.start]
	before = before[strings.LastIndex(before, "\n")+1:]
	after, _, _ := strings.Cut(source[m.end:min(m.end+context, len(source))], "\n")
	return strings.TrimSpace(fmt.Sprintf("%s{%s => %s}%s", before, source[m.start:m.end], m.with, after))
}

// The mutators rely on the kernels' style, in which a binary operator has a space on each side and a pointer has not.
var mutators = []struct {
	kind   string
	mutate func(code string) []mutation
}{
	{kind: "dropped term", mutate: dropTerms},
	{kind: "index off by one", mutate: shiftIndices},
	{kind: "bound off by one", mutate: substitute(" < ", " <= ", " <= ", " < ", " > ", " >= ", " >= ", " > ")},
	{kind: "swapped operands", mutate: swapOperands},
	{kind: "swapped operator", mutate: substitute(
		" + ", " - ", " - ", " + ", " * ", " + ", " / ", " * ", " % ", " / ", " += ", " -= ", " += ", " = ",
		" && ", " || ", " || ", " && ", " == ", " != ", " != ", " == ", " ^ ", " | ", " >> ", " << ",
		"min(", "max(", "max(", "min(")},
	{kind: "swapped field", mutate: substitute(".x", ".y", ".y", ".x", ".z", ".w", ".w", ".z")},
	{kind: "zeroed field", mutate: zeroFields},
	{kind: "zeroed store", mutate: rewriteStores("0")},
	{kind: "store off by 0.1%", mutate: rewriteStores("1.001f * ($)")},
	{kind: "changed constant", mutate: changeConstants},
}

var notCode = regexp.MustCompile(`(?m)//.*|^#(pragma|line|if|endif).*|__kernel [^{]*`)

// mutations lists every mutation of a source, kind by kind.
func mutations(source string) []mutation {
	code := notCode.ReplaceAllStringFunc(source, func(text string) string { return strings.Repeat(" ", len(text)) })
	var all []mutation
	for _, mutator := range mutators {
		for _, m := range mutator.mutate(code) {
			m.kind = mutator.kind
			all = append(all, m)
		}
	}
	return all
}

func find(pattern, code string) [][]int {
	return regexp.MustCompile(pattern).FindAllStringIndex(code, -1)
}

// substitute takes pairs of a text and its replacement.
func substitute(pairs ...string) func(string) []mutation {
	return func(code string) []mutation {
		var all []mutation
		for pair := range slices.Chunk(pairs, 2) {
			for _, at := range find(regexp.QuoteMeta(pair[0]), code) {
				all = append(all, mutation{start: at[0], end: at[1], with: pair[1]})
			}
		}
		return all
	}
}

// dropTerms drops each term that is added or subtracted, and each factor and divisor.
func dropTerms(code string) []mutation {
	var all []mutation
	for _, at := range find(` [-+*/] `, code) {
		end := operandEnd(code, at[1])
		isSum := strings.ContainsAny(code[at[0]:at[1]], "+-")
		for isSum && startsProduct.MatchString(code[end:]) {
			end = operandEnd(code, end+len(" * "))
		}
		all = append(all, mutation{start: at[0], end: end})
	}
	return all
}

var startsProduct = regexp.MustCompile(`^ [*/%] `)

func shiftIndices(code string) []mutation {
	var all []mutation
	for _, at := range find(`\]`, code) {
		all = append(all, mutation{start: at[0], end: at[1], with: " + 1]"})
		all = append(all, mutation{start: at[0], end: at[1], with: " - 1]"})
	}
	return all
}

// swapOperands swaps those of each operator for which their order matters.
func swapOperands(code string) []mutation {
	var all []mutation
	for _, at := range find(` ([-/%<>]|<<|>>) `, code) {
		start, end := operandStart(code, at[0]), operandEnd(code, at[1])
		swapped := code[at[1]:end] + code[at[0]:at[1]] + code[start:at[0]]
		all = append(all, mutation{start: start, end: end, with: swapped})
	}
	return all
}

func zeroFields(code string) []mutation {
	var all []mutation
	for _, at := range find(`\.([xyzw]|s[0-9a-f])\b`, code) {
		all = append(all, mutation{start: operandStart(code, at[0]), end: at[1], with: "0"})
	}
	return all
}

// rewriteStores replaces the value of each store to an element by a template, in which $ is that value.
func rewriteStores(template string) func(string) []mutation {
	return func(code string) []mutation {
		var all []mutation
		for _, at := range find(`\] \+?= `, code) {
			end := scan(code, at[1], 1, func(c byte) bool { return c != ';' && c != ',' })
			with := strings.ReplaceAll(template, "$", code[at[1]:end])
			all = append(all, mutation{start: at[1], end: end, with: with})
		}
		return all
	}
}

// changeConstants adds 1 to each whole number, and a thousandth of itself to each real one.
func changeConstants(code string) []mutation {
	var all []mutation
	for _, at := range find(`\b(0x[0-9A-Fa-f]+|\d+(\.\d+f?)?)`, code) {
		text := code[at[0]:at[1]]
		with := "(1.001f * " + text + ")"
		if n, err := strconv.ParseInt(text, 0, 64); err == nil {
			with = fmt.Sprint(n + 1)
		}
		all = append(all, mutation{start: at[0], end: at[1], with: with})
	}
	return all
}

func operandEnd(code string, start int) int { return scan(code, start, 1, inOperand) }

func operandStart(code string, end int) int { return scan(code, end-1, -1, inOperand) + 1 }

func inOperand(c byte) bool { return !strings.ContainsRune(" \n,;", rune(c)) }

// scan steps from a place over whole brackets and over the bytes that it takes, and returns where it stops.
func scan(code string, at, step int, takes func(byte) bool) int {
	for depth := 0; at >= 0 && at < len(code); at += step {
		switch code[at] {
		case '(', '[', '{':
			depth += step
		case ')', ']', '}':
			depth -= step
		}
		if depth < 0 || depth == 0 && !takes(code[at]) {
			break
		}
	}
	return at
}

func TestEachKindOfMutation(t *testing.T) {
	const source = "// a + b\nif (i < n) y[i] = f(a, b) - 2 * p[i].x;"
	var got []string
	for _, m := range mutations(source) {
		got = append(got, m.kind+": "+strings.TrimPrefix(m.apply(source), "// a + b\n"))
	}
	for _, want := range []string{
		"dropped term: if (i < n) y[i] = f(a, b);",
		"dropped term: if (i < n) y[i] = f(a, b) - 2;",
		"index off by one: if (i < n) y[i] = f(a, b) - 2 * p[i - 1].x;",
		"bound off by one: if (i <= n) y[i] = f(a, b) - 2 * p[i].x;",
		"swapped operands: if (i < n) y[i] = 2 - f(a, b) * p[i].x;",
		"swapped operator: if (i < n) y[i] = f(a, b) + 2 * p[i].x;",
		"swapped field: if (i < n) y[i] = f(a, b) - 2 * p[i].y;",
		"zeroed field: if (i < n) y[i] = f(a, b) - 2 * 0;",
		"zeroed store: if (i < n) y[i] = 0;",
		"store off by 0.1%: if (i < n) y[i] = 1.001f * (f(a, b) - 2 * p[i].x);",
		"changed constant: if (i < n) y[i] = f(a, b) - 3 * p[i].x;",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among\n%s", want, strings.Join(got, "\n"))
		}
	}
	if all := strings.Join(got, ""); strings.Contains(all, "//") {
		t.Errorf("a comment was mutated: %s", all)
	}
}
