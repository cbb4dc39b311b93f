package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload"
)

// arithmeticCauses looks at each side alone, for arithmetic that its author may not have meant.
func arithmeticCauses(sides []Side) []string {
	someExact := slices.ContainsFunc(sides, func(s Side) bool { return s.hasOnly(exact, approximate) })
	var causes []string
	for _, s := range sides {
		if s.Job == nil || len(s.kernels) == 0 || s.source() == nil {
			continue
		}
		if cause := s.approximation(someExact); cause != "" {
			causes = append(causes, cause)
		}
		if cause := s.strayDouble(); cause != "" {
			causes = append(causes, cause)
		}
	}
	return causes
}

func (s Side) source() *backend.Source { return s.Job.Steps[0].Source }

// hasOnly reports whether the side has instructions of one class and none of another.
func (s Side) hasOnly(these, notThose class) bool {
	return these.count(s.kernels...) > 0 && notThose.count(s.kernels...) == 0
}

var division = regexp.MustCompile(`/|\bsqrt`)

// approximation says that the side does, or may, divide approximately. It is empty if there is no sign of that.
func (s Side) approximation(someExact bool) string {
	const remedy = "--math strict makes every side round correctly"
	if someExact && s.hasOnly(approximate, exact) {
		return fmt.Sprintf("%s uses approximate division or square root (%s) where another side rounds correctly; %s",
			s.Device.ID, units.Count(approximate.count(s.kernels...), "instruction"), remedy)
	}
	// OpenCL C allows it unless the compiler is told otherwise.
	allowed := s.Device.API.Language() == backend.OpenCLC && s.Row.Math == string(backend.Native)
	if allowed && !s.hasPTX() && division.MatchString(csource.Code(s.source().Text)) {
		return fmt.Sprintf("under --math native %s may use approximate division and square root, "+
			"as its language allows; %s", s.Device.ID, remedy)
	}
	return ""
}

// strayDouble says that a constant does, or may, make the side compute in float64 on float32 data. It may be empty.
func (s Side) strayDouble() string {
	if slices.ContainsFunc(s.Job.Buffers, workload.Buffer.NeedsFloat64) {
		return ""
	}
	found := append(doublesInMacros(s.source()), doublesInText(s.source())...)
	if len(found) == 0 {
		return ""
	}
	constants := strings.Join(found[:min(len(found), 3)], ", ")
	if !s.hasPTX() {
		return fmt.Sprintf("a stray double constant may make %s compute in float64 on float32 data: %s; end it in f",
			s.Device.ID, constants)
	}
	if n := doubles.count(s.kernels...); n > 0 && widenings.count(s.kernels...) > 0 {
		return fmt.Sprintf("%s computes in float64 (%s) on float32 data, "+
			"through a stray double constant: %s; end it in f", s.Device.ID, units.Count(n, "instruction"), constants)
	}
	return ""
}

var doubleConstant = regexp.MustCompile(
	`(?:^|[^\w.])((?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+|M_PI)(?:$|[^\w.])`)

// doublesInMacros lists the constants that are doubles in the macros that a source is given and uses.
func doublesInMacros(source *backend.Source) []string {
	var found []string
	for _, d := range source.Defines {
		if m := doubleConstant.FindStringSubmatch(d.Value); m != nil && strings.Contains(source.Text, d.Identifier()) {
			found = append(found, fmt.Sprintf("%s in the macro %s", m[1], d.Name))
		}
	}
	return found
}

// doublesInText lists each line's first constant that is a double, with its place.
func doublesInText(source *backend.Source) []string {
	var found []string
	code := strings.Split(csource.Code(source.Text), "\n")
	file, line := source.Name, 1
	for i, text := range strings.Split(source.Text, "\n") {
		if next, name, ok := csource.ParseLineMark(text); ok {
			file, line = name, next
			continue
		}
		if strings.HasPrefix(strings.TrimSpace(text), "#define") { // Code leaves directives out
			code[i] = csource.Code(strings.Replace(text, "#", "", 1))
		}
		if m := doubleConstant.FindStringSubmatch(code[i]); m != nil {
			found = append(found, fmt.Sprintf("%s at %s:%d", m[1], file, line))
		}
		line++
	}
	return found
}
