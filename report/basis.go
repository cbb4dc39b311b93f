package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
)

// strongestFirst orders what a row can be checked against.
var strongestFirst = []results.Basis{results.AgainstReference, results.AgainstOthers, results.AgainstNothing}

var basisPhrases = map[results.Basis]string{
	results.AgainstReference: "against a reference",
	results.AgainstOthers:    "only against each other",
	results.AgainstNothing:   "against nothing",
}

// bases holds what each row that is ok was checked against. It lacks those that have no output, or do not tell.
type bases map[*results.Row]results.Basis

func basesOf(rows []*results.Row) bases {
	type inputs struct {
		subject
		math, seed string
	}
	inputsOf := func(r *results.Row) inputs {
		return inputs{subject: subjectOf(r).anyVariant(), math: r.Math, seed: r.Seed}
	}
	b := bases{}
	for _, same := range groupBy(filter(rows, isOK), inputsOf) {
		b.addDeclared(same)
		b.addInferred(same)
	}
	return b
}

func isOK(r *results.Row) bool { return r.Status == results.OK }

// addDeclared adds those of one problem's rows that say what they were checked against.
//
// The row of a first case is written before later cases are held against it, so it says "nothing".
// Each row that was held against another, and not against a baseline, vouches for one such row.
func (b bases) addDeclared(rows []*results.Row) {
	vouchers := len(filter(rows, func(r *results.Row) bool {
		return r.Checked == results.AgainstOthers && r.Baseline == ""
	}))
	for _, r := range rows {
		switch {
		case r.Checked == results.AgainstNothing && vouchers > 0:
			vouchers--
			b[r] = results.AgainstOthers
		case slices.Contains(strongestFirst, r.Checked):
			b[r] = r.Checked
		}
	}
}

// addInferred adds the rest of one problem's rows, as far as their agreements tell.
func (b bases) addInferred(rows []*results.Row) {
	type trial struct{ variant, local, device string }
	baselines := map[trial]bool{}
	for _, r := range rows {
		if agrees(r.Parity) {
			baselines[trial{variant: r.Variant, local: r.Local, device: r.Baseline}] = true
		}
	}
	for _, r := range rows {
		compared := agrees(r.Parity) || baselines[trial{variant: r.Variant, local: r.Local, device: r.Device}]
		hasOutput := r.DownloadUS.Valid
		switch {
		case r.Checked != "" || r.Reference == "":
		case agrees(r.Reference):
			b[r] = results.AgainstReference
		case compared:
			b[r] = results.AgainstOthers
		case hasOutput:
			b[r] = results.AgainstNothing
		}
	}
}

func agrees(a results.Agreement) bool { return a == results.Exact || a == results.Close }

// weakest returns the weakest basis of some rows, or "" if none has one.
func (b bases) weakest(rows []*results.Row) results.Basis {
	var weakest results.Basis
	for _, r := range rows {
		if slices.Index(strongestFirst, b[r]) > slices.Index(strongestFirst, weakest) {
			weakest = b[r]
		}
	}
	return weakest
}

// lacksReference reports whether any of some rows was checked against less than a reference.
func (b bases) lacksReference(rows []*results.Row) bool {
	weakest := b.weakest(rows)
	return weakest != "" && weakest != results.AgainstReference
}

// describe counts the rows of each basis, and names the workloads that lack a reference.
func (b bases) describe(rows []*results.Row) []string {
	var lines []string
	for _, basis := range strongestFirst {
		members := filter(rows, func(r *results.Row) bool { return b[r] == basis })
		if len(members) == 0 {
			continue
		}
		text := fmt.Sprintf("checked %s: %s", basisPhrases[basis], units.Count(len(members), "row"))
		if basis != results.AgainstReference {
			text += " of " + workloadNames(members)
		}
		lines = append(lines, text)
	}
	return lines
}

// workloadNames names the first few workloads of some rows.
func workloadNames(rows []*results.Row) string {
	const most = 4
	var names []string
	for _, same := range groupBy(rows, func(r *results.Row) string { return r.Workload }) {
		names = append(names, same[0].Workload)
	}
	return strings.Join(some(names, most), ", ")
}
