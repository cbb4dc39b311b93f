package t1

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

// strategies gives the tuner's name for those of the tools' that it has.
var strategies = map[string]string{
	"deterministic": "exhaustive", "brute_force": "exhaustive", "exhaustive": "exhaustive",
	"random": "random", "random_sample": "random",
	"bayes_opt": "model", "model": "model",
}

// attributeBudgets gives the budget that an attribute of Kernel Tuner's searches stands for.
var attributeBudgets = map[string]string{"max_fevals": "ConfigurationCount", "time_limit": "TuningDuration"}

func (f *file) readSearch() workload.Search {
	var search workload.Search
	if name := f.root.get("Search").get("Name").text(); name != "" {
		search.Strategy = strategies[strings.ToLower(name)]
		if search.Strategy == "" {
			f.ignored = append(f.ignored, fmt.Sprintf("Search.Name (there is no %s search here)", name))
		}
	}
	for _, attribute := range f.root.get("Search").get("Attributes").list() {
		name := attribute.need("Name").text()
		if kind := attributeBudgets[name]; kind != "" {
			f.addBudget(&search, kind, attribute.need("Value"))
			continue
		}
		attribute.children = nil // it is named as a whole
		f.ignored = append(f.ignored, "the search's attribute "+name)
	}
	for _, budget := range f.root.get("Budget").list() {
		kind := budget.need("Type").oneOf("", "TuningDuration", "ConfigurationCount", "ConfigurationFraction")
		f.addBudget(&search, kind, budget.need("BudgetValue"))
	}
	return search
}

// addBudget bounds a search. The first of its bounds to be reached ends it.
func (f *file) addBudget(search *workload.Search, kind string, n *node) {
	value, _ := python.Real(f.once(f.parse(n)))
	if value <= 0 || math.IsNaN(value) {
		n.fail("it must be a number above 0")
	}
	value = min(value, math.MaxInt32)
	switch kind {
	case "TuningDuration":
		search.TimeLimit = tighter(search.TimeLimit, time.Duration(value*float64(time.Second)))
	case "ConfigurationCount":
		search.Evals = tighter(search.Evals, int(value))
	default:
		if value > 1 {
			n.fail("a fraction is at most 1")
		}
		const rounding = 1e-9 // so that 0.07 of 100 is 7
		search.Evals = tighter(search.Evals, int(min(math.Ceil(value*f.size()-rounding), math.MaxInt32)))
	}
}

// tighter returns the lower of two bounds, of which the first is 0 if there is none.
func tighter[T int | time.Duration](known, bound T) T {
	if known == 0 || bound < known {
		return max(bound, 1)
	}
	return known
}
