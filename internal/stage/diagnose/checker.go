package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

var findingOf = map[backend.Hazard]results.Finding{
	backend.InvalidRead:      results.OutOfBoundsRead,
	backend.InvalidWrite:     results.OutOfBoundsWrite,
	backend.DataRace:         results.Race,
	backend.DivergentBarrier: results.DivergentBarrier,
	backend.Misaligned:       results.MisalignedAccess,
	backend.UnsetValue:       results.UninitializedRead,
}

// BarrierRace goes with each divergent barrier.
var BarrierRace = Mistake{
	Finding: results.Race,
	Cause:   "a barrier that some work-items miss puts no order between them and the rest",
}

// Accesses returns what a checker's reports show: one mistake for each finding and
// buffer, with the place of its first report. The addresses are where the job's buffers start.
func Accesses(c backend.Checker, accesses []backend.Access, job *workload.Job, addresses map[string]uint64) []Mistake {
	var mistakes []Mistake
	var elements []map[int64]bool
	for _, a := range accesses {
		finding := findingOf[a.Hazard]
		b, index := locate(a.Address, c.Margin, job, addresses)
		i := slices.IndexFunc(mistakes, func(m Mistake) bool { return m.Finding == finding && m.Buffer == b.Name })
		if i < 0 {
			i = len(mistakes)
			m := Mistake{Finding: finding, Buffer: b.Name, Length: b.Count, Cause: spellAccess(c.Name, a)}
			mistakes = append(mistakes, m)
			elements = append(elements, map[int64]bool{})
		}
		elements[i][index] = true
	}
	for i := range mistakes {
		indices := slices.Sorted(maps.Keys(elements[i]))
		mistakes[i].Count = int64(len(indices))
		mistakes[i].First, mistakes[i].Last = indices[0], indices[len(indices)-1]
	}
	return mistakes
}

// InOwnCode returns reports with the user's line in place of that in a toolkit's header.
// It drops the unset values that only twinbench's own kernels meet, as they hash the padding of an output.
func InOwnCode(accesses []backend.Access, files Files) []backend.Access {
	var kept []backend.Access
	for _, a := range accesses {
		foreign := a.Places != nil && !slices.ContainsFunc(a.Places, files.holdPlace)
		if foreign && a.Hazard == backend.UnsetValue {
			continue
		}
		if foreign && a.Callers != nil {
			caller := slices.IndexFunc(a.Callers, files.holdPlace)
			if caller < 0 {
				caller = len(a.Callers) - 1 // the kernel itself
			}
			a.Places = []string{a.Callers[caller]}
		}
		kept = append(kept, a)
	}
	return kept
}

func spellAccess(checker string, a backend.Access) string {
	text := fmt.Sprintf("%s saw %s", checker, a.What)
	if a.Places != nil {
		text += " at " + strings.Join(a.Places, " and ")
	}
	return text
}

// locate returns the buffer nearest to an address, and the index there.
// It is the zero buffer if none is within a margin of bytes.
func locate(address uint64, margin int64, job *workload.Job,
	addresses map[string]uint64) (nearest workload.Buffer, index int64) {
	best := margin + 1
	for _, b := range job.Buffers {
		if address == 0 || addresses[b.Name] == 0 {
			continue
		}
		offset := int64(address - addresses[b.Name])
		distance := max(-offset, offset-b.Bytes()+1, 0)
		if distance >= best {
			continue
		}
		best = distance
		nearest = b
		index = offset / b.Type.Stride
		if offset%b.Type.Stride < 0 {
			index--
		}
	}
	return nearest, index
}

// IsAllowed reports whether a job allows a mistake. One of a kind that
// is not seen in any particular buffer is allowed by any buffer that names it.
func IsAllowed(job *workload.Job, m Mistake) bool {
	if job.Allows(m.Finding, m.Buffer) {
		return true
	}
	unplaced := []results.Finding{
		results.UninitializedRead, results.MisalignedAccess, results.DivergentBarrier, results.UndefinedBehavior,
	}
	names := func(b workload.Buffer) bool { return slices.Contains(b.Allow, m.Finding) }
	return m.Buffer == "" && slices.Contains(unplaced, m.Finding) && slices.ContainsFunc(job.Buffers, names)
}
