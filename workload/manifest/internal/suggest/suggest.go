// Package suggest finds the word that a misspelt one was meant to be.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Hint returns "the nearest is ..." for a word and the valid ones.
func Hint(word string, valid []string) string {
	if len(valid) == 0 {
		return "there is none"
	}
	word = strings.ToLower(word[:min(len(word), 64)])
	nearest := slices.MinFunc(valid, func(a, b string) int {
		return cmp.Compare(distance(word, strings.ToLower(a)), distance(word, strings.ToLower(b)))
	})
	return fmt.Sprintf("the nearest is %q", nearest)
}

// distance counts the letters that two words do not have in common and in order.
func distance(a, b string) int {
	common := make([]int, len(b)+1)
	for i := range len(a) {
		diagonal := 0
		for j := range len(b) {
			longest := max(common[j], common[j+1])
			if a[i] == b[j] {
				longest = diagonal + 1
			}
			diagonal = common[j+1]
			common[j+1] = longest
		}
	}
	return len(a) + len(b) - 2*common[len(b)]
}
