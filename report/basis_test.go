package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/results"
)

// checked returns a row that declares its basis.
func checked(workload, local string, basis results.Basis) results.Row {
	r := timed(workload, local, "opencl:1", 10)
	r.Checked = basis
	return r
}

// inferred returns rows that have an output, and tell only how it agreed.
func inferred(reference results.Agreement, rows ...results.Row) []results.Row {
	for i := range rows {
		rows[i].Reference = reference
		rows[i].DownloadUS = results.Of(1)
	}
	return rows
}

func lacks(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Errorf("%q should not be in\n%s", phrase, text)
		}
	}
}

func TestTheTallySaysWhatRowsWereCheckedAgainst(t *testing.T) {
	first := checked("a", "32", results.AgainstNothing)
	later := checked("a", "64", results.AgainstOthers)
	with := func(r results.Row, change func(*results.Row)) results.Row {
		change(&r)
		return r
	}
	const alone = "checked only against each other: 1 row of a\nchecked against nothing: 1 row of a\n"
	for name, test := range map[string]struct {
		rows []results.Row
		want string
	}{
		"a reference": {
			rows: []results.Row{checked("a", "32", results.AgainstReference)},
			want: "checked against a reference: 1 row\n",
		},
		"a first case that a later one was held against": {
			rows: []results.Row{first, later},
			want: "checked only against each other: 2 rows of a\n",
		},
		"a later case of another size": {
			rows: []results.Row{first, with(later, func(r *results.Row) { r.Size = "7" })},
			want: alone,
		},
		"a later case of another seed": {
			rows: []results.Row{first, with(later, func(r *results.Row) { r.Seed = "7" })},
			want: alone,
		},
		"a later case that had a baseline": {
			rows: []results.Row{first, with(later, func(r *results.Row) { r.Baseline = "cuda:0" })},
			want: alone,
		},
		"a later case that differs": {
			rows: []results.Row{first, with(later, func(r *results.Row) { r.Status = results.Wrong })},
			want: "checked against nothing: 1 row of a\n",
		},
		"two first cases and one later": {
			rows: []results.Row{first, later, checked("a", "8", results.AgainstNothing)},
			want: "checked only against each other: 2 rows of a\nchecked against nothing: 1 row of a\n",
		},
		"no output": {
			rows: []results.Row{with(checked("a", "32", ""), func(r *results.Row) { r.Reference = results.NoReference })},
		},
		"a file without the column": {
			rows: slices.Concat(
				inferred(results.Close, twin("a", "64", 1, 1)...),
				inferred(results.NoReference, twin("b", "64", 1, 1)...),
				inferred(results.NoReference, timed("c", "64", "cuda:0", 1))),
			want: "checked against a reference: 2 rows\nchecked only against each other: 2 rows of b\n" +
				"checked against nothing: 1 row of c\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, got, _ := strings.Cut(Tally(test.rows, nil), countByStatus(test.rows)+"\n")
			if got != test.want {
				t.Errorf("got\n%swant\n%s", got, test.want)
			}
		})
	}
}

func TestTablesMarkLinesThatLackAReference(t *testing.T) {
	rows := []results.Row{checked("a", "32", results.AgainstReference), checked("b", "32", results.AgainstNothing)}
	for _, text := range []string{reported(t, WriteSummary, rows), reported(t, WriteSuite, rows)} {
		contains(t, text, "checked against a v 100 10.00 µs 32 reference b v 100 10.00 µs 32 nothing")
	}
	contains(t, markdownOf(t, rows), "- Checked against a reference: 1 row.", "- Checked against nothing: 1 row of b.")
	lacks(t, reported(t, WriteSummary, example(t)), "checked against\n", "nothing", "each other")
}

func TestCaveatsAreToldOnceForEachBuffer(t *testing.T) {
	var rows []results.Row
	for i := range 3000 {
		r := checked("a", fmt.Sprint(i+1), results.AgainstReference)
		r.Caveats = []results.Caveat{results.ByScale, results.Constant, results.Allowed}
		r.Note(fmt.Sprintf("x: %d of 4096 elements pass only by the buffer's scale", i+1))
		r.Note("launch-bound: an empty kernel takes over half of this time")
		r.Note("y is constant: every element is 3")
		r.Note("z is constant: every element is 0")
		r.Note(fmt.Sprintf("allowed race: w[%d]: two writes", i))
		rows = append(rows, r)
	}
	rows[7].Caveats = append(rows[7].Caveats, results.AllNaN, results.Untouched)
	rows[7].Note("v is all NaN")
	const want = `3000 rows: 3000 ok
checked against a reference: 3000 rows
caveat: a v 100 local 8 on opencl:1: v is all NaN
caveat: a v 100 local 8 on opencl:1: an output is untouched
caveat: a v 100 local 1 on opencl:1 (and 2999 more): y is constant: every element is 3
caveat: a v 100 local 1 on opencl:1 (and 2999 more): z is constant: every element is 0
caveat: a v 100 local 1 on opencl:1 (and 2999 more): allowed race: w[0]: two writes
caveat: a v 100 local 1 on opencl:1 (and 2999 more): x: 1 of 4096 elements pass only by the buffer's scale
`
	if got := Tally(rows, nil); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	contains(t, markdownOf(t, rows[:9]), "- Caveat: a v 100 local 8 on opencl:1: v is all NaN.")

	for i := range rows {
		rows[i].Workload = fmt.Sprint("w", i)
	}
	if lines := strings.Count(Tally(rows, nil), "\n"); lines > 10 {
		t.Errorf("the caveats of many workloads take %d lines", lines)
	}
}

func TestThePageClaimsNoMoreAgreementThanItHasGroundsFor(t *testing.T) {
	rows := inferred(results.NoReference, twin("a", "64", 1, 1)...)
	rows[1].Caveats = []results.Caveat{results.AllNaN}
	contains(t, markdownOf(t, rows),
		"bit for bit in 1 case", "With no reference in 1 case, they may share a mistake.", "agreeing on it shows little")

	rows = inferred(results.Mismatch, twin("a", "64", 1, 1)...)
	rows[0].Status, rows[1].Status = results.Wrong, results.Wrong
	page := markdownOf(t, rows)
	contains(t, page, "In 1 case that failed, the results are alike.")
	lacks(t, page, "results agree", "Checked against")

	lacks(t, markdownOf(t, example(t)), "share a mistake", "shows little", "that failed")
}

func TestAnAPIThatDidNotRunIsToldUnlessItHasRows(t *testing.T) {
	rows := []results.Row{checked("a", "32", ""), checked("a", "64", ""), checked("b", "64", "")}
	for i := range rows {
		rows[i].NotRun = "CUDA: no driver (dlopen: no file); acme: left out by --backend"
	}
	want := []string{
		"CUDA did not run for a, b: no driver (dlopen: no file)", "acme did not run for a, b: left out by --backend",
	}
	contains(t, Tally(rows, nil), want...)
	contains(t, written(t, NewPage(rows).WriteHTML), want...)
	contains(t, Tally(append(rows, timed("a", "32", "cuda:0", 1)), nil), "CUDA did not run for b:")
}
