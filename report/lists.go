package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/results"
)

// groupBy sorts items by key, keeping the order in which the keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, known := index[k]
		if !known {
			i = len(groups)
			index[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// filter returns, in a new slice, the items that keep picks.
func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// varies reports whether any two items differ in their key.
func varies[T any, K comparable](items []T, key func(T) K) bool {
	return slices.ContainsFunc(items, func(item T) bool { return key(item) != key(items[0]) })
}

// appendNew appends a text unless it is empty or already there.
func appendNew(texts []string, text string) []string {
	if text == "" || slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

// atMost returns the first n items, or all if there are fewer.
func atMost[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// some is atMost for texts, with one more that says how many are left out.
func some(texts []string, n int) []string {
	if len(texts) <= n {
		return texts
	}
	return append(slices.Clip(texts[:n]), fmt.Sprintf("and %d more", len(texts)-n))
}

// enumerate spells a list as "a, b and c".
func enumerate(texts []string) string {
	last := len(texts) - 1
	if last < 1 {
		return strings.Join(texts, "")
	}
	return strings.Join(texts[:last], ", ") + " and " + texts[last]
}

func pointers(rows []results.Row) []*results.Row {
	all := make([]*results.Row, len(rows))
	for i := range rows {
		all[i] = &rows[i]
	}
	return all
}
