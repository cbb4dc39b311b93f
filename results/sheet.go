package results

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const maxTitleLines = 50

// requiredColumns are those, besides workload and status, without which a row means nothing.
var requiredColumns = []string{"variant", "size", "params", "local", "backend", "median_us"}

// sheet is a CSV, and what its lines show of how it was saved.
type sheet struct {
	title     string // the lines before the header
	text      string // the rest
	separator rune
	marks     marks
	names     []string // the header's cells
	places    []int    // where each of the format's columns stands, or -1
	width     int      // the cells that a line needs to hold all of those
	status    int      // where that column stands
}

func openSheet(text string) (*sheet, error) {
	s, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	if err := s.refuseNewer(); err != nil {
		return nil, err
	}
	if err := s.placeColumns(); err != nil {
		return nil, fmt.Errorf("line %d: %w", strings.Count(s.title, "\n")+1, err)
	}
	s.marks = s.surveyMarks()
	return s, nil
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t'
	return r
}

func columnName(cell string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Trim(cell, " \u00a0\ufeff\ufffd")), " ", "_")
}

// findHeader looks among the first lines for one that has the columns of a results file.
func findHeader(text string) (*sheet, error) {
	start := 0
	for range maxTitleLines {
		line, _, more := strings.Cut(text[start:], "\n")
		for _, separator := range ",;\t|" {
			names, _ := newReader(line, separator).Read() // a title need not be CSV
			for i, cell := range names {
				names[i] = columnName(cell)
			}
			status := slices.Index(names, "status")
			if status >= 0 && slices.Contains(names, "workload") {
				s := sheet{title: text[:start], text: text[start:], separator: separator, names: names, status: status}
				return &s, nil
			}
		}
		if !more {
			break
		}
		start += len(line) + 1
	}
	return nil, errors.New("it is not a results file: no line near its start has the columns workload and status")
}

// refuseNewer refuses a newer format before anything else in it can confuse.
func (s *sheet) refuseNewer() error {
	r := newReader(s.text, s.separator)
	_, _ = r.Read()      // the header
	cells, _ := r.Read() // rows says what is wrong with a line
	place := slices.Index(s.names, "format")
	if place < 0 || place >= len(cells) {
		return nil
	}
	if err := checkFormat(cells[place]); errors.Is(err, errNewer) {
		return err
	}
	return nil
}

func (s *sheet) placeColumns() error {
	// In a file from before the traits, a column with the name of a later one is the user's own.
	beforeTraits := slices.Contains(s.names, "format") && !slices.Contains(s.names, "traits")
	lastReleased := slices.Index(columnNames, "format")
	for k, name := range columnNames {
		place := slices.Index(s.names, name)
		switch {
		case k > lastReleased && beforeTraits:
			place = -1
		case place >= 0 && slices.Contains(s.names[place+1:], name):
			return fmt.Errorf("there are two columns named %s", name)
		case place < 0 && slices.Contains(requiredColumns, name):
			return fmt.Errorf("the column %s is missing", name)
		}
		s.places = append(s.places, place)
	}
	s.width = slices.Max(s.places) + 1
	return nil
}

func (s *sheet) isHeader(rec record) bool {
	return s.status < len(rec.cells) && columnName(rec.cells[s.status]) == "status"
}

// rows reads the sheet's rows.
func (s *sheet) rows() ([]Row, error) {
	rows := make([]Row, 0, min(strings.Count(s.text, "\n"), len(s.text)/len(s.names)))
	records := s.records()
	for {
		rec, err := records.next()
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case errors.Is(err, ErrTorn):
			return rows, fmt.Errorf("line %d: %w", rec.line, err)
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", rec.line, err)
		case rec.isEmpty() || s.isHeader(rec): // which stands again where files were joined
			continue
		}
		rows = append(rows, Row{})
		if err := s.fill(&rows[len(rows)-1], rec.cells); err != nil {
			return nil, fmt.Errorf("line %d: %w", rec.line, err)
		}
	}
}

func (s *sheet) fill(row *Row, cells []string) error {
	surplus := cells[min(len(s.names), len(cells)):]
	if len(cells) < s.width || slices.ContainsFunc(surplus, isFilled) {
		return fmt.Errorf("it has %d cells, and the header %d", len(cells), len(s.names))
	}
	var stray []string
	var rounds string
	for k, c := range row.columns() {
		if s.places[k] < 0 {
			continue
		}
		text := unneutralise(strings.TrimRight(cells[s.places[k]], " \u00a0"))
		if err := s.refuseAmbiguous(c, text); err != nil {
			return err
		}
		if c.name == "round_medians_us" {
			rounds = text
		}
		err := c.read(text, s.decimalCommas(), &stray)
		if errors.Is(err, errNewer) { // as a row of totals would seem to be
			return cmp.Or(row.validate(), err)
		}
		if err != nil {
			return err
		}
	}
	row.mendLoneRound(rounds)
	if !slices.Contains(s.names, "traits") {
		row.migrate()
	}
	return cmp.Or(row.refuseStray(stray), row.validate())
}
