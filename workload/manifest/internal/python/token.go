package python

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// tokenSyntax matches a comment, a string, a number, a name, an operator, or else any one character.
var tokenSyntax = regexp.MustCompile(`#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'` +
	`|0[xXoObB]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?|[\pL_][\pL\pN_]*` +
	`|\*\*|//|<<|>>|[<>=!:]=|&&|\|\||[^\s\x{a0}]`)

func split(text string) []string {
	var tokens []string
	for _, token := range tokenSyntax.FindAllString(text, -1) {
		if token[0] != '#' {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

var (
	nameSyntax   = regexp.MustCompile(`^[\pL_]`)
	numberSyntax = regexp.MustCompile(`^\.?\d`)
	realSyntax   = regexp.MustCompile(`^[\d_]*[.eE]`)
	oldOctal     = regexp.MustCompile(`^0[0_]*[1-9]`)
)

func isString(token string) bool { return len(token) > 1 && (token[0] == '"' || token[0] == '\'') }

func numberOf(token string) Value {
	if realSyntax.MatchString(token) {
		x, _ := strconv.ParseFloat(strings.ReplaceAll(token, "_", ""), 64) // what is too large is infinite
		return x
	}
	n, ok := new(big.Int).SetString(token, 0)
	if !ok || oldOctal.MatchString(token) {
		abort.Fail("%s is not a number in Python", token)
	}
	return normal(n)
}

var escapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\t`, "\t")

var otherEscape = regexp.MustCompile(`^(?:[^\\]|\\[\\"'nt])*(\\[^\\"'nt])`)

func stringOf(token string) string {
	if m := otherEscape.FindStringSubmatch(token); m != nil {
		abort.Fail("the escape %s is not supported", m[1])
	}
	return escapes.Replace(token[1 : len(token)-1])
}
