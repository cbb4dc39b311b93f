package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// access is one report of a checker.
type access struct {
	finding results.Finding
	what    string   // "an invalid read of 4 bytes of global memory"
	places  []string // file:line; a race has two
	address uint64   // in global memory; else 0
}

func invalid(direction, bytes, space string) access {
	a := access{finding: results.OutOfBoundsRead, what: fmt.Sprintf("an invalid %s of %s bytes of %s memory", direction, bytes, space)}
	if direction != "read" {
		a.finding = results.OutOfBoundsWrite
	}
	return a
}

func (a *access) addPlace(place string) {
	if len(a.places) < 2 && !slices.Contains(a.places, place) {
		a.places = append(a.places, place)
	}
}

var (
	sanitizerInvalid = regexp.MustCompile(`^=+ Invalid (?:__)?(\w+?)(?:__)? (read|write|atomic) of size (\d+)`)
	sanitizerRace    = regexp.MustCompile(`^=+ (?:Error|Warning|ERROR|WARNING): .*Race reported`)
	sanitizerPlace   = regexp.MustCompile(`^=+ .*\bat .*?0x\w+ in (.+:\d+)`)
	sanitizerAddress = regexp.MustCompile(`^=+ +(?:Address|Access (?:to|at)) 0x(\w+) is`)
)

func parseSanitizer(lines []string) (all []access) {
	for _, line := range lines {
		if m := sanitizerInvalid.FindStringSubmatch(line); m != nil {
			all = append(all, invalid(m[2], m[3], m[1]))
		} else if sanitizerRace.MatchString(line) {
			all = append(all, access{finding: results.Race, what: "a race in shared memory"})
		}
		if len(all) == 0 {
			continue
		}
		last := &all[len(all)-1]
		if m := sanitizerPlace.FindStringSubmatch(line); m != nil {
			last.addPlace(m[1])
		} else if m := sanitizerAddress.FindStringSubmatch(line); m != nil && strings.Contains(last.what, "global") {
			last.address, _ = strconv.ParseUint(m[1], 16, 64)
		}
	}
	return all
}

var (
	oclgrindInvalid = regexp.MustCompile(`^Invalid (read|write) of size (\d+) at (\w+) memory address 0x(\w+)`)
	oclgrindRace    = regexp.MustCompile(`^(\w+-write) data race at (\w+) memory address 0x(\w+)`)
	oclgrindPlace   = regexp.MustCompile(`^\s*At line (\d+)(?: \(column \d+\))? of (.+):$`)
)

func parseOclgrind(lines []string) (all []access) {
	add := func(a access, space, address string) {
		if space == "global" {
			a.address, _ = strconv.ParseUint(address, 16, 64)
		}
		all = append(all, a)
	}
	for _, line := range lines {
		if m := oclgrindInvalid.FindStringSubmatch(line); m != nil {
			add(invalid(m[1], m[2], m[3]), m[3], m[4])
		} else if m := oclgrindRace.FindStringSubmatch(line); m != nil {
			add(access{finding: results.Race, what: fmt.Sprintf("a %s race in %s memory", strings.ToLower(m[1]), m[2])}, m[2], m[3])
		} else if strings.HasPrefix(line, "Work-group divergence detected (barrier)") {
			all = append(all, access{finding: results.Race, what: "a barrier that only some of a group reach"})
		} else if m := oclgrindPlace.FindStringSubmatch(line); m != nil && len(all) > 0 {
			all[len(all)-1].addPlace(m[2] + ":" + m[1])
		}
	}
	return all
}

// mistakes returns one mistake for each finding and buffer, with the place of its first report.
func mistakes(tool string, accesses []access, job *workload.Job, addresses map[string]uint64) (all []bench.Mistake) {
	var elements []map[int64]bool
	for _, a := range accesses {
		b, index := locate(a.address, job, addresses)
		i := slices.IndexFunc(all, func(m bench.Mistake) bool { return m.Finding == a.finding && m.Buffer == b.Name })
		if i < 0 {
			cause := fmt.Sprintf("%s saw %s", tool, a.what)
			if a.places != nil {
				cause += " at " + strings.Join(a.places, " and ")
			}
			i, elements = len(all), append(elements, map[int64]bool{})
			all = append(all, bench.Mistake{Finding: a.finding, Buffer: b.Name, Length: b.Count, Cause: cause})
		}
		elements[i][index] = true
	}
	for i := range all {
		indices := slices.Sorted(maps.Keys(elements[i]))
		all[i].Count, all[i].First, all[i].Last = int64(len(indices)), indices[0], indices[len(indices)-1]
	}
	return all
}

// locate returns the buffer nearest to an address, and the index there. It is the zero buffer if none is near.
func locate(address uint64, job *workload.Job, addresses map[string]uint64) (nearest workload.Buffer, index int64) {
	best := int64(1 << 20)
	for _, b := range job.Buffers {
		offset := int64(address - addresses[b.Name])
		if distance := max(-offset, offset-b.Bytes()+1, 0); address != 0 && addresses[b.Name] != 0 && distance < best {
			best, nearest, index = distance, b, offset/b.Type.Stride
			if offset%b.Type.Stride < 0 {
				index--
			}
		}
	}
	return nearest, index
}
