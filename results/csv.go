package results

import (
	"bytes"
	"encoding/csv"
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

func header() []byte { return []byte(strings.Join(columnNames, ",") + "\n") }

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
