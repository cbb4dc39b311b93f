package results

import (
	"encoding/csv"
	"errors"
	"slices"
	"strings"
)

// record is one line of a CSV, or several if a cell holds line ends.
type record struct {
	cells []string
	text  string // as the file spells it, with any blank lines before it
	line  int
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (rec record) isEmpty() bool { return !slices.ContainsFunc(rec.cells, isFilled) }

// recordReader splits a sheet into records, and tells a torn last one from the rest.
type recordReader struct {
	*sheet
	csv      *csv.Reader
	skipped  int // the title's lines
	previous record
}

func (s *sheet) records() *recordReader {
	return &recordReader{sheet: s, csv: newReader(s.text, s.separator), skipped: strings.Count(s.title, "\n")}
}

// next returns the next record. It ends with io.EOF or, in place of a torn record, [ErrTorn].
func (r *recordReader) next() (record, error) {
	start := r.csv.InputOffset()
	cells, err := r.csv.Read()
	rec := record{cells: cells, text: r.text[start:r.csv.InputOffset()]}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		rec.line = r.skipped + bad.StartLine
		if errors.Is(bad.Err, csv.ErrQuote) && r.endsInQuotedCell(r.text[start:]) {
			return rec, ErrTorn
		}
		return rec, bad.Err
	}
	if err != nil {
		return rec, err
	}
	line, _ := r.csv.FieldPos(0)
	rec.line = r.skipped + line
	if r.isCutShort(rec) {
		return rec, ErrTorn
	}
	r.previous = rec
	return rec, nil
}

// endsInQuotedCell reports whether the rest of a file is a single record that stops inside quotes.
// A quote that somebody forgot to close differs in that it swallows whole lines.
func (r *recordReader) endsInQuotedCell(rest string) bool {
	for line := range strings.Lines(rest) {
		if strings.HasSuffix(line, "\n") && strings.Count(line, string(r.separator)) >= r.width-1 {
			return false
		}
	}
	return strings.Count(rest, `"`)%2 == 1
}

// isCutShort reports whether a record lacks its end. A missing line end alone does not show that: editors drop it.
func (r *recordReader) isCutShort(rec record) bool {
	if strings.HasSuffix(rec.text, "\n") || rec.isEmpty() || r.isHeader(rec) {
		return false
	}
	if len(rec.cells) < r.width {
		return true
	}
	last := r.width - 1
	if len(rec.cells) > r.width || rec.cells[last] != "" {
		return false
	}
	// The last cell is empty, which shows a tear only where it is known to hold something.
	above := r.previous.cells
	filledAbove := len(above) > last && above[last] != "" && r.areAlike(above, rec.cells)
	return r.names[last] == "format" || filledAbove
}

// areAlike reports whether two whole lines agree in what decides which cells they fill.
func (r *recordReader) areAlike(a, b []string) bool {
	for _, name := range []string{"workload", "device", "status"} {
		if place := slices.Index(r.names, name); place >= 0 && a[place] != b[place] {
			return false
		}
	}
	return true
}
