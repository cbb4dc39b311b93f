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
	backend.DivergentBarrier: results.Race,
}

// Accesses returns what a checker's reports show: one mistake for each finding and
// buffer, with the place of its first report. The addresses are where the job's buffers start.
func Accesses(checker string, accesses []backend.Access, job *workload.Job, addresses map[string]uint64) []Mistake {
	var mistakes []Mistake
	var elements []map[int64]bool
	for _, a := range accesses {
		finding := findingOf[a.Hazard]
		b, index := locate(a.Address, job, addresses)
		i := slices.IndexFunc(mistakes, func(m Mistake) bool { return m.Finding == finding && m.Buffer == b.Name })
		if i < 0 {
			i = len(mistakes)
			m := Mistake{Finding: finding, Buffer: b.Name, Length: b.Count, Cause: spellAccess(checker, a)}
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

func spellAccess(checker string, a backend.Access) string {
	text := fmt.Sprintf("%s saw %s", checker, a.What)
	if a.Places != nil {
		text += " at " + strings.Join(a.Places, " and ")
	}
	return text
}

// locate returns the buffer nearest to an address, and the index there. It is the zero buffer if none is near.
func locate(address uint64, job *workload.Job, addresses map[string]uint64) (nearest workload.Buffer, index int64) {
	best := int64(1 << 20)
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
