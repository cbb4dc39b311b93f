package main

import (
	"testing"

	"github.com/twinbench/twinbench/results"
)

func TestAConfigurationThatOutgrowsTheDeviceFailsNoSearch(t *testing.T) {
	const tooLarge = "ptxas error : Entry function 'k' uses too much shared data (0xc210 bytes, 0xc000 max)"
	passed := results.Row{Status: results.OK, MedianUS: results.Of(1)}
	failed := func(message string) results.Row { return results.Row{Status: results.BuildError, Message: message} }
	for i, test := range []struct {
		rows  []results.Row
		fails bool
	}{
		{[]results.Row{passed, failed(tooLarge)}, false},
		{[]results.Row{passed, failed("error: expected a ;")}, true},
		{[]results.Row{failed(tooLarge)}, true},
	} {
		if err := judgeTuning(test.rows, nil); (err != nil) != test.fails {
			t.Errorf("test %d: got %v", i, err)
		}
	}
}
