package diagnose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/results"
)

var warningLine = regexp.MustCompile(`(?m)^.*\bwarning\b.*$`)

// FirstWarning returns the first warning in a compiler's log, or "".
func FirstWarning(log string) string { return warningLine.FindString(log) }

// Warning is a compiler's warning that may explain a wrong result.
type Warning struct {
	File string
	Line int
	Text string

	Proof bool // the code is wrong whenever it runs
}

func (w Warning) String() string {
	return "the compiler warned: " + w.File + ":" + strconv.Itoa(w.Line) + ": " + w.Text
}

// Mistake returns the finding that a proof amounts to.
func (w Warning) Mistake() Mistake {
	return Mistake{Finding: results.UndefinedBehavior, Cause: w.String()}
}

// warningForms capture the file, the line and the text: of NVRTC and nvcc, of PoCL, and of any other clang.
var warningForms = []*regexp.Regexp{
	regexp.MustCompile(`^(.+?)\((\d+)\): warning[^:]*: (.*)`),
	regexp.MustCompile(`^warning: (.+?):(\d+):\d+(?: <Spelling=.*?>)?: (.*)`),
	regexp.MustCompile(`^(.+?):(\d+):\d+: warning: (.*)`),
}

// Clang keeps quiet about a branch that a constant rules out. NVIDIA's CUDA compilers do not,
// so their words for a bad index, shift or divisor prove nothing.
var (
	proofs = anyOf(
		`returning (pointer|reference) to local (variable|temporary)`,
		`(address of|reference to) stack memory associated with .* returned`,
		`array index .* is (past the end|before the beginning) of the array`,
		`(division|remainder) by zero is undefined`,
	)
	hints = anyOf(
		`is used before its value is set`,
		`is (used )?uninitialized when`,
		`missing return statement`,
		`non-void function does not return a value`,
		`control (reaches|may reach) end of non-void function`,
		`subscript out of range`,
		`division by zero`,
		`right operand of "%" is zero`,
		`shift count`,
		`integer operation result is out of range`,
		`overflow in expression`,
		`changes value from`,
		`use of "=" where "==" may have been intended`,
		`result of an assignment as a condition`,
		`has lower precedence than`,
		`unsequenced modification`,
	)
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// Warnings returns those in compilers' logs that could explain a wrong result, wherever they lie.
func Warnings(logs ...string) []Warning {
	var warnings []Warning
	for line := range strings.Lines(strings.Join(logs, "\n")) {
		w, ok := parseWarning(strings.TrimSpace(line))
		telling := ok && (w.Proof || hints.MatchString(w.Text))
		if telling && !slices.Contains(warnings, w) {
			warnings = append(warnings, w)
		}
	}
	return warnings
}

func parseWarning(line string) (Warning, bool) {
	for _, form := range warningForms {
		if m := form.FindStringSubmatch(line); m != nil {
			number, _ := strconv.Atoi(m[2]) // 0 is in no function
			return Warning{File: m[1], Line: number, Text: m[3], Proof: proofs.MatchString(m[3])}, true
		}
	}
	return Warning{}, false
}

// warningPossibility returns the first warning that bears on the trial's failure, short of proving a mistake.
func (t Trial) warningPossibility() string {
	badValues := t.has(results.WrongValue, results.Unstable, results.UninitializedRead)
	if !badValues && t.Status != results.Fault {
		return ""
	}
	for _, w := range t.Warnings {
		if !w.Proof {
			return w.String()
		}
	}
	return ""
}
