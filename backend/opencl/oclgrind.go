package opencl

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/internal/access"
	"github.com/twinbench/twinbench/internal/driver/cl"
)

// Checkers implements [backend.CheckedBackend].
func (openclBackend) Checkers() []backend.Checker {
	checker := backend.Checker{
		Tool:      "Oclgrind",
		Name:      "Oclgrind",
		Finds:     "races, or stray accesses that change no result",
		Install:   "`sudo apt-get install oclgrind`",
		Path:      findOclgrind(),
		OwnDevice: true,
		Parse:     parseOclgrind,
	}
	if checker.Path != "" {
		checker.Env = []string{
			cl.EnvVar + "=" + checker.Path,
			"OCLGRIND_DATA_RACES=1",
			"OCLGRIND_LOCAL_MEM_SIZE=1048576",
			"OCLGRIND_MAX_ERRORS=2000",
		}
	}
	return []backend.Checker{checker}
}

// findOclgrind returns the path of Oclgrind's ICD library, or "". Its launcher
// crashes a program that loads OpenCL at run time, so it serves only to find the library.
func findOclgrind() string {
	launcher, err := exec.LookPath("oclgrind")
	if err != nil {
		return ""
	}
	launcher, err = filepath.EvalSymlinks(launcher)
	if err != nil {
		return ""
	}
	prefix := filepath.Dir(filepath.Dir(launcher))
	for _, folder := range []string{"lib/*/oclgrind", "lib*/*", "lib*"} {
		if found, _ := filepath.Glob(filepath.Join(prefix, folder, "liboclgrind-rt-icd.*")); found != nil {
			return found[0]
		}
	}
	return ""
}

var (
	oclgrindInvalid = regexp.MustCompile(`^Invalid (read|write) of size (\d+) at (\w+) memory address 0x(\w+)`)
	oclgrindRace    = regexp.MustCompile(`^(\w+-write) data race at (\w+) memory address 0x(\w+)`)
	oclgrindPlace   = regexp.MustCompile(`^\s*At line (\d+)(?: \(column \d+\))? of (.+):$`)
)

func parseOclgrind(lines []string) []backend.Access {
	var reports []backend.Access
	for _, line := range lines {
		if report, ok := oclgrindHeading(line); ok {
			reports = append(reports, report)
			continue
		}
		if m := oclgrindPlace.FindStringSubmatch(line); m != nil && len(reports) > 0 {
			access.AddPlace(&reports[len(reports)-1], m[2]+":"+m[1])
		}
	}
	return reports
}

// oclgrindHeading returns the report that a line starts, if it starts one.
func oclgrindHeading(line string) (backend.Access, bool) {
	if m := oclgrindInvalid.FindStringSubmatch(line); m != nil {
		direction, bytes, space := m[1], m[2], m[3]
		report := access.Invalid(direction, bytes, space)
		report.Address = globalAddress(space, m[4])
		return report, true
	}
	if m := oclgrindRace.FindStringSubmatch(line); m != nil {
		kind, space := strings.ToLower(m[1]), m[2]
		return backend.Access{
			Hazard:  backend.DataRace,
			What:    fmt.Sprintf("a %s race in %s memory", kind, space),
			Address: globalAddress(space, m[3]),
		}, true
	}
	if strings.HasPrefix(line, "Work-group divergence detected (barrier)") {
		return backend.Access{Hazard: backend.DivergentBarrier, What: "a barrier that only some of a group reach"}, true
	}
	return backend.Access{}, false
}

// globalAddress is 0 for the other spaces, whose addresses name no buffer.
func globalAddress(space, hex string) uint64 {
	if space != "global" {
		return 0
	}
	address, _ := strconv.ParseUint(hex, 16, 64) // 0 means unknown
	return address
}
