package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
)

// WriteWide writes a CSV with one line for each case and card, and the APIs side by side.
//
// The columns of CUDA and OpenCL, and then OpenCL's ratio and parity, are always there and in the same places.
// Each other API of the rows follows, with its own baseline, ratio and parity.
func WriteWide(w io.Writer, rows []results.Row) error {
	all := pointers(rows)
	apis := wideAPIs(all)
	out := csv.NewWriter(w)
	_ = out.Write(wideHeader(apis)) // Error reports a failure below
	for _, same := range measuredTogether(all) {
		for _, byAPI := range abreast(same, apis) {
			_ = out.Write(wideCells(same[0], byAPI))
		}
	}
	out.Flush()
	return out.Error()
}

// fixedAPIs is how many of [backend.APIs] have columns in every wide CSV.
const fixedAPIs = 2

// wideAPIs returns the APIs that get columns, in order.
func wideAPIs(rows []*results.Row) []backend.API {
	apis := backend.APIs()[:fixedAPIs]
	for _, r := range rows {
		if !slices.Contains(apis, apiOf(r)) {
			apis = append(apis, apiOf(r))
		}
	}
	slices.SortFunc(apis, compareAPIs)
	return apis
}

// The names of the cells of caseCells, ratioCells and trialCells.
var (
	caseColumns  = []string{"workload", "variant", "size", "params", "local", "device_name", "math", "cache", "seed"}
	ratioColumns = []string{"ratio", "ratio_low", "ratio_high", "verdict", "parity"}
	trialColumns = []string{
		"device", "status", "median_us", "ci_low_us", "ci_high_us", "gb_per_s", "gflop_per_s", "message",
	}
)

func wideHeader(apis []backend.API) []string {
	prefixed := func(api backend.API, columns []string) []string {
		var names []string
		for _, column := range columns {
			names = append(names, results.Neutralise(string(api)+"_"+column))
		}
		return names
	}
	header := slices.Concat(caseColumns, prefixed(apis[0], trialColumns), prefixed(apis[1], trialColumns), ratioColumns)
	for _, api := range apis[fixedAPIs:] {
		header = append(header, prefixed(api, slices.Concat(trialColumns, []string{"baseline"}, ratioColumns))...)
	}
	return header
}

// wideCells returns the line of a case, given one of its rows and then a row for each API.
func wideCells(first *results.Row, byAPI []*results.Row) []string {
	var params []string
	for _, r := range byAPI {
		params = appendNew(params, r.Params)
	}
	cells := caseCells(first, strings.Join(params, " / "))
	cells = slices.Concat(cells, trialCells(byAPI[0]), trialCells(byAPI[1]), ratioCells(byAPI[1]))
	for _, r := range byAPI[fixedAPIs:] {
		cells = slices.Concat(cells, trialCells(r), texts(r.Baseline), ratioCells(r))
	}
	return cells
}

func caseCells(r *results.Row, params string) []string {
	return texts(r.Workload, r.Variant, r.Size, params, r.Local, r.DeviceName, r.Math, r.Cache, r.Seed)
}

func trialCells(r *results.Row) []string {
	figures := numbers(r.MedianUS, r.CILowUS, r.CIHighUS, r.GBPerS, r.GFLOPPerS)
	return slices.Concat(texts(r.Device, string(r.Status)), figures, texts(r.Message))
}

func ratioCells(r *results.Row) []string {
	return slices.Concat(numbers(r.Ratio, r.RatioLow, r.RatioHigh), texts(string(r.Verdict), string(r.Parity)))
}

// texts returns cells that no spreadsheet takes for formulas.
func texts(values ...string) []string {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = results.Neutralise(value)
	}
	return cells
}

func numbers(figures ...results.Figure) []string {
	cells := make([]string, len(figures))
	for i, f := range figures {
		if f.Valid {
			cells[i] = spellNumber(f.Value)
		}
	}
	return cells
}

// spellNumber keeps 7 significant digits, as a results file does.
func spellNumber(v float64) string { return strconv.FormatFloat(v, 'g', 7, 64) }

// measuredTogether sorts rows by case and card.
// A row goes with its baseline's, even where each API has parameters of its own.
func measuredTogether(rows []*results.Row) [][]*results.Row {
	leader := map[*results.Row]*results.Row{}
	latest := map[string]*results.Row{} // by device
	for _, r := range rows {
		leader[r] = r
		if base := latest[r.Baseline]; base != nil && tookTurns(base, r) {
			leader[r] = base
		}
		latest[r.Device] = r
	}
	return groupBy(rows, func(r *results.Row) results.Identity {
		id := leader[r].Identity()
		id.Backend = ""
		return id
	})
}

// tookTurns reports whether two rows are one measurement of one card, through different APIs.
func tookTurns(a, b *results.Row) bool {
	shared := func(r *results.Row) results.Identity {
		id := r.Identity()
		id.Backend = ""
		id.Params = ""
		return id
	}
	return a.Backend != b.Backend && a.Time.Equal(b.Time) && shared(a) == shared(b)
}

// abreast deals a case's rows into lines with a row for each API, which is empty where the API has none.
// It takes more than one line only if an API measured the case more than once.
func abreast(rows []*results.Row, apis []backend.API) [][]*results.Row {
	var lines [][]*results.Row
	dealt := make([]int, len(apis))
	for _, r := range rows {
		i := slices.Index(apis, apiOf(r))
		if dealt[i] == len(lines) {
			lines = append(lines, slices.Repeat([]*results.Row{{}}, len(apis)))
		}
		lines[dealt[i]][i] = r
		dealt[i]++
	}
	return lines
}
