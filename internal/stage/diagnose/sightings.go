package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Simulator is how messages name a simulated device.
const Simulator = "the simulator"

// Simulation is what a simulator's sightings show. It converts to bench.Simulation, which documents it.
type Simulation struct {
	Mistakes     []Mistake
	Causes       []string
	Notes        []string
	Instructions int64
	Sampled      bool
}

// mostPerFinding bounds the mistakes of one kind that a row spells out.
const mostPerFinding = 4

// Sightings returns what a simulator has seen of a job: one mistake for each finding and piece of memory,
// with the place of its first sighting. The addresses are where the job's buffers start.
func Sightings(seen backend.Seen, job *workload.Job, addresses map[string]uint64) Simulation {
	result := Simulation{Instructions: seen.Instructions}
	var names []string // of each mistake's memory
	for _, raw := range seen.Sightings {
		s := sighting{Sighting: raw, buffer: bufferOf(raw, job, addresses)}
		switch s.Hazard {
		case backend.Harmless:
			result.Notes = addBounded(result.Notes, s.String())
			continue
		case backend.BrokenIndex:
			result.Causes = addBounded(result.Causes, s.String())
			continue
		}
		m := s.mistake()
		known, ofKind := -1, 0
		for i, other := range result.Mistakes {
			if other.Finding == m.Finding {
				ofKind++
			}
			if other.Finding == m.Finding && names[i] == s.name() && (other.First < 0) == (m.First < 0) {
				known = i
			}
		}
		switch {
		case known >= 0:
			result.Mistakes[known].widen(m)
		case m.Buffer != "" || ofKind < mostPerFinding:
			result.Mistakes = append(result.Mistakes, m)
			names = append(names, s.name())
		}
	}
	return result
}

// WithBarrierRace adds the race that goes with a divergent barrier, unless the mistakes have one.
func WithBarrierRace(mistakes []Mistake) []Mistake {
	t := Trial{Mistakes: mistakes}
	if t.has(results.DivergentBarrier) && !t.has(results.Race) {
		return append(mistakes, BarrierRace)
	}
	return mistakes
}

func addBounded(texts []string, text string) []string {
	if len(texts) >= mostPerFinding || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// widen adds the elements that another line has touched in the same way. Where they overlap, the count is the least.
func (m *Mistake) widen(other Mistake) {
	if other.First > m.Last || other.Last < m.First {
		m.Count += other.Count
	} else {
		m.Count = max(m.Count, other.Count)
	}
	m.First = min(m.First, other.First)
	m.Last = max(m.Last, other.Last)
}

// bufferOf returns the buffer that a sighting is about, or the zero one.
func bufferOf(s backend.Sighting, job *workload.Job, addresses map[string]uint64) workload.Buffer {
	for _, b := range job.Buffers {
		isMemory := s.Address != 0 && s.Address == addresses[b.Name]
		if isMemory || (s.Name != "" && s.Name == b.Symbol) {
			return b
		}
	}
	return workload.Buffer{}
}

// sighting is one in the user's terms.
type sighting struct {
	backend.Sighting
	buffer workload.Buffer
}

func (s sighting) name() string {
	if s.buffer.Name != "" {
		return s.buffer.Name
	}
	return s.Name
}

// index returns the element at an offset.
func (s sighting) index(offset int64) int64 {
	stride := max(s.Stride, 1)
	if s.buffer.Name != "" {
		stride = s.buffer.Type.Stride
	}
	if offset < 0 {
		offset -= stride - 1
	}
	return offset / stride
}

func (s sighting) mistake() Mistake {
	m := Mistake{Finding: findingOf[s.Hazard], Cause: s.String()}
	if s.buffer.Name == "" {
		return m
	}
	m.Buffer = s.buffer.Name
	m.Length = s.buffer.Count
	m.First = s.index(s.First)
	m.Last = s.index(s.Last)
	m.Count = min(max(s.Count, 1), m.Last-m.First+1)
	return m
}

// String says what was seen, at which lines, of which element, and by whom.
func (s sighting) String() string {
	var places, acts []string
	for _, site := range s.Sites {
		if !slices.Contains(places, site.Place) {
			places = append(places, site.Place)
		}
		acts = append(acts, site.Act+" by "+site.Who)
	}
	text := spellAccess(Simulator, backend.Access{What: s.What, Places: places})
	if element := s.element(); element != "" {
		text += ", in " + element
	}
	if len(s.Sites) == 1 {
		text += ", by " + s.Sites[0].Who
	} else {
		text += ": " + strings.Join(acts, " and ")
	}
	if s.Detail != "" {
		text += " (" + s.Detail + ")"
	}
	return text
}

// element names the one that the sites touched, with the length of a variable that it lies outside.
func (s sighting) element() string {
	if s.name() == "" {
		return ""
	}
	text := fmt.Sprintf("%s[%d]", s.name(), s.index(s.At))
	if s.buffer.Name == "" && (s.At < 0 || s.At >= s.Bytes) {
		text += fmt.Sprintf(" of %d", s.index(s.Bytes))
	}
	return text
}

// IndexPossibilities returns the guesses that a sighting of a broken index makes needless.
func (t Trial) IndexPossibilities() []string {
	return []string{t.FloatPossibility(), t.overflowPossibility()}
}
