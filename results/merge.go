package results

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Merge joins rows and drops exact duplicates. Different measurements of one case
// are all kept. The warnings name missing shards, and cases that were measured twice.
// A set without rows stands for a shard that was dealt no case, which only the last ones can be.
func Merge(sets ...[]Row) (rows []Row, warnings []string) {
	seen, measured, again := map[string]bool{}, map[Identity]bool{}, 0
	shards := map[int]map[int]bool{} // by their count
	for _, row := range slices.Concat(sets...) {
		line := string(encode([]Row{row}))
		if seen[line] {
			continue
		}
		if measured[row.Identity()] {
			again++
		}
		seen[line], measured[row.Identity()], rows = true, true, append(rows, row)
		var index, count int
		if _, err := fmt.Sscanf(row.Shard, "%d/%d", &index, &count); err == nil && row.Shard == fmt.Sprintf("%d/%d", index, count) && count <= 1e6 {
			if shards[count] == nil {
				shards[count] = map[int]bool{}
			}
			shards[count][index] = true
		}
	}
	for _, count := range slices.Sorted(maps.Keys(shards)) {
		dealt := count
		for _, set := range sets {
			if len(set) == 0 && dealt > 0 && !shards[count][dealt-1] {
				dealt--
			}
		}
		var missing []string
		for index := range dealt {
			if !shards[count][index] {
				missing = append(missing, fmt.Sprintf("%d/%d", index, count))
			}
		}
		if len(missing) > 50 {
			missing = append(missing[:50], fmt.Sprintf("and %d more", len(missing)-50))
		}
		if missing != nil {
			warnings = append(warnings, "missing shards: "+strings.Join(missing, ", "))
		}
	}
	if again > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the rows measure again a case that another has on the same card; all are kept", again))
	}
	return rows, warnings
}
