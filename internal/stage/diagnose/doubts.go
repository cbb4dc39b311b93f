package diagnose

import (
	"fmt"

	"github.com/twinbench/twinbench/results"
)

// Doubt is a caveat that a row declares, with its sentence.
type Doubt struct {
	Caveat results.Caveat
	Text   string
}

// Allowed returns the mention of a mistake that the workload allows.
func Allowed(m Mistake) Doubt {
	return Doubt{Caveat: results.Allowed, Text: fmt.Sprintf("allowed %s: %s", m.Finding, m)}
}
