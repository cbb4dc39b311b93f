package results

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// formulaStarts are the characters with which a spreadsheet starts a formula,
// and the apostrophe that marks text, which must be marked itself to be read back.
const formulaStarts = "=+-@\t\r'"

// Neutralise returns text as a CSV cell that no spreadsheet runs as a formula.
// [Read] undoes it.
func Neutralise(text string) string {
	if trimmed := strings.TrimLeft(text, " "); trimmed != "" && strings.ContainsRune(formulaStarts, rune(trimmed[0])) {
		return "'" + text
	}
	return text
}

func unneutralise(cell string) string {
	if text, marked := strings.CutPrefix(cell, "'"); marked && Neutralise(text) == cell {
		return text
	}
	return cell
}

// WriteCSV writes a header and rows.
func WriteCSV(w io.Writer, rows []Row) error {
	if _, err := w.Write(header()); err != nil {
		return err
	}
	for batch := range slices.Chunk(rows, 1000) {
		if _, err := w.Write(encode(batch)); err != nil {
			return err
		}
	}
	return nil
}

func header() []byte { return []byte(strings.Join(Columns(), ",") + "\n") }

func encode(rows []Row) []byte {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	for i := range rows {
		var cells []string
		for _, c := range rows[i].columns() {
			cell := strings.ToValidUTF8(c.text(), "\ufffd")
			if _, isText := c.field.(*string); isText {
				cell = Neutralise(cell)
			}
			cells = append(cells, cell)
		}
		_ = w.Write(cells) // a bytes.Buffer cannot fail
	}
	w.Flush()
	return out.Bytes()
}

func readCSV(data []byte) ([]Row, error) {
	r := csv.NewReader(bytes.NewReader(data))
	names, err := r.Read()
	if err != nil || !slices.Contains(names, "workload") || !slices.Contains(names, "status") {
		return nil, errors.New("it is not a results file: its first line lacks the columns workload and status")
	}
	var rows []Row
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		var row Row
		for _, c := range row.columns() {
			if i := slices.Index(names, c.name); i >= 0 {
				if err := c.set(unneutralise(cells[i])); err != nil {
					line, _ := r.FieldPos(i)
					return nil, fmt.Errorf("line %d: %w", line, err)
				}
			}
		}
		rows = append(rows, row)
	}
}
