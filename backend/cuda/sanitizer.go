package cuda

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/internal/access"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
)

const sanitizerTool = "compute-sanitizer"

// Checkers implements [backend.CheckedBackend].
func (cudaBackend) Checkers() []backend.Checker {
	path := nvrtc.Tool(sanitizerTool)
	return []backend.Checker{
		sanitizer(path, "memcheck", "stray accesses that change no result", "--padding=4096", "--report-api-errors=no"),
		sanitizer(path, "racecheck", "races in shared memory"),
	}
}

// sanitizer returns one mode of the compute-sanitizer at path, which is empty if there is none.
func sanitizer(path, mode, finds string, options ...string) backend.Checker {
	checker := backend.Checker{
		Tool:    sanitizerTool,
		Name:    sanitizerTool + "'s " + mode,
		Finds:   finds,
		Install: "it comes with the CUDA toolkit",
		Path:    path,
		Parse:   parseSanitizer,
	}
	if path != "" {
		checker.Wrapper = append([]string{path, "--tool=" + mode}, options...)
		checker.Wrapper = append(checker.Wrapper, "--show-backtrace=no")
	}
	return checker
}

var (
	sanitizerInvalid = regexp.MustCompile(`^=+ Invalid (?:__)?(\w+?)(?:__)? (read|write|atomic) of size (\d+)`)
	sanitizerRace    = regexp.MustCompile(`^=+ (?:Error|Warning|ERROR|WARNING): .*Race reported`)
	sanitizerPlace   = regexp.MustCompile(`^=+ .*\bat .*?0x\w+ in (.+:\d+)`)
	sanitizerAddress = regexp.MustCompile(`^=+ +(?:Address|Access (?:to|at)) 0x(\w+) is`)
)

func parseSanitizer(lines []string) []backend.Access {
	var reports []backend.Access
	for _, line := range lines {
		if report, ok := sanitizerHeading(line); ok {
			reports = append(reports, report)
		}
		// A race's heading holds its first place too.
		if len(reports) > 0 {
			addSanitizerDetail(&reports[len(reports)-1], line)
		}
	}
	return reports
}

// sanitizerHeading returns the report that a line starts, if it starts one.
func sanitizerHeading(line string) (backend.Access, bool) {
	if m := sanitizerInvalid.FindStringSubmatch(line); m != nil {
		space, direction, bytes := m[1], m[2], m[3]
		return access.Invalid(direction, bytes, space), true
	}
	if sanitizerRace.MatchString(line) {
		return backend.Access{Hazard: backend.DataRace, What: "a race in shared memory"}, true
	}
	return backend.Access{}, false
}

func addSanitizerDetail(report *backend.Access, line string) {
	if m := sanitizerPlace.FindStringSubmatch(line); m != nil {
		access.AddPlace(report, m[1])
		return
	}
	if m := sanitizerAddress.FindStringSubmatch(line); m != nil && strings.Contains(report.What, "global") {
		report.Address, _ = strconv.ParseUint(m[1], 16, 64) // 0 means unknown
	}
}
