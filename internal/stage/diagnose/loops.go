package diagnose

import (
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Loops says how many passes a trial's loops made in the first of its verified launches, which
// is the one that is timed. It doubts those that did not finish, or did not always go alike.
func Loops(launches [][]workload.Loop) (remarks []string, doubts []Doubt) {
	if len(launches) == 0 {
		return nil, nil
	}
	for i, loop := range launches[0] {
		var passes []int64
		unmet := false
		for _, launch := range launches {
			passes = append(passes, launch[i].Passes)
			unmet = unmet || launch[i].Unmet > 0
		}
		if unmet {
			text := fmt.Sprintf("the loop reached its bound with %s still false, after %s",
				loop.Until, spellPasses(loop))
			doubts = append(doubts, Doubt{Caveat: results.Unfinished, Text: text})
		} else {
			remarks = append(remarks, fmt.Sprintf("%s until %s", spellPasses(loop), loop.Until))
		}
		if least, most := slices.Min(passes), slices.Max(passes); least != most {
			text := fmt.Sprintf("the passes until %s differ between launches, from %d to %d", loop.Until, least, most)
			doubts = append(doubts, Doubt{Caveat: results.UnequalPasses, Text: text})
		}
	}
	return remarks, doubts
}

// UnequalLoops doubts the loops that made other passes than on another device.
func UnequalLoops(own, theirs [][]workload.Loop, device string) []Doubt {
	if len(own) == 0 || len(theirs) == 0 || len(own[0]) != len(theirs[0]) {
		return nil
	}
	var doubts []Doubt
	for i, loop := range own[0] {
		if other := theirs[0][i]; other.Passes != loop.Passes {
			text := fmt.Sprintf("%s made %s and not %d, so the times are of different work",
				device, spellPasses(other), loop.Passes)
			doubts = append(doubts, Doubt{Caveat: results.UnequalPasses, Text: text})
		}
	}
	return doubts
}

func spellPasses(loop workload.Loop) string {
	text := fmt.Sprintf("%d passes", loop.Passes)
	if loop.Passes == 1 {
		text = "1 pass"
	}
	if loop.Runs > 1 {
		text += fmt.Sprintf(" in %d runs", loop.Runs)
	}
	return text
}
