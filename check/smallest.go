package check

import (
	"regexp"
	"slices"
)

var digits = regexp.MustCompile(`\d+`)

// withoutNumbers returns what a sentence has in common with those about other cases.
func withoutNumbers(sentence string) string { return digits.ReplaceAllString(sentence, "") }

// signs returns what an outcome shows, whatever the numbers.
func (e *entry) signs() []string {
	signs := []string{e.kernel(), string(e.Row.Status)}
	for _, finding := range e.Row.Findings {
		signs = append(signs, string(finding))
	}
	for _, text := range slices.Concat(e.Possibilities, e.confirmed) {
		signs = append(signs, withoutNumbers(text))
	}
	return signs
}

// alike groups the entries that fail. Each group starts with one that has a sign which no smaller one showed.
func alike(bySize []*entry) [][]*entry {
	var groups [][]*entry
	var shown [][]string
	for _, e := range bySize {
		if !e.failed() {
			continue
		}
		signs := e.signs()
		i := slices.IndexFunc(shown, func(earlier []string) bool { return containsAll(earlier, signs) })
		if i < 0 {
			i = len(groups)
			shown = append(shown, signs)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}

func containsAll(set, members []string) bool {
	for _, member := range members {
		if !slices.Contains(set, member) {
			return false
		}
	}
	return true
}
