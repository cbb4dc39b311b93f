package check

import (
	"regexp"
	"slices"
)

// kernel identifies a variant on a device.
func (e *entry) kernel() string { return e.Row.Workload + " " + e.Row.Variant + " " + e.Row.Device }

var digits = regexp.MustCompile(`\d+`)

// signs returns what an outcome shows, whatever the numbers.
func (e *entry) signs() []string {
	signs := []string{e.kernel(), string(e.Row.Status)}
	for _, finding := range e.Row.Findings {
		signs = append(signs, string(finding))
	}
	for _, cause := range e.Causes {
		signs = append(signs, digits.ReplaceAllString(cause, ""))
	}
	return signs
}

// smallest returns the entries that fail with a sign that no smaller one showed.
func smallest(bySize []*entry) []Failure {
	var failures []Failure
	var shown [][]string
	for _, e := range bySize {
		if !e.Row.Status.Failed() {
			continue
		}
		signs := e.signs()
		i := slices.IndexFunc(shown, func(earlier []string) bool { return containsAll(earlier, signs) })
		if i < 0 {
			i = len(failures)
			shown = append(shown, signs)
			failures = append(failures, Failure{Trial: e.Trial, Outcome: e.Outcome})
		}
		failures[i].Cases++
	}
	return failures
}

func containsAll(set, members []string) bool {
	for _, member := range members {
		if !slices.Contains(set, member) {
			return false
		}
	}
	return true
}
