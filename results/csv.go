package results

import (
	"bytes"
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
	trimmed := strings.TrimLeft(text, " ")
	if trimmed != "" && strings.ContainsRune(formulaStarts, rune(trimmed[0])) {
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
	if _, err := io.WriteString(w, plainHeader); err != nil {
		return err
	}
	for batch := range slices.Chunk(rows, 1000) {
		if _, err := w.Write(plain.encode(batch)); err != nil {
			return err
		}
	}
	return nil
}

// layout is how one CSV spells its rows.
type layout struct {
	columns       []int // for each cell, its index in columnNames, or -1 for a user's column
	separator     rune
	decimalCommas bool
}

// plain is the layout of a new file.
var (
	plain       = newLayout(columnNames, ',', false)
	plainHeader = strings.Join(columnNames, ",") + "\n"
)

func newLayout(names []string, separator rune, decimalCommas bool) *layout {
	l := &layout{separator: separator, decimalCommas: decimalCommas}
	for _, name := range names {
		l.columns = append(l.columns, slices.Index(columnNames, name))
	}
	return l
}

// encode returns a line for each row.
func (l *layout) encode(rows []Row) []byte {
	var out bytes.Buffer
	special := string(l.separator) + "\"\r\n"
	for i := range rows {
		columns := rows[i].columns()
		for place, k := range l.columns {
			if place > 0 {
				out.WriteRune(l.separator)
			}
			if k < 0 {
				continue
			}
			cell := l.cell(columns[k])
			// Quotes around the last cell show whether it is whole, where 0.25 could be cut to 0.2.
			closesLine := place == len(l.columns)-1 && cell != ""
			if closesLine || strings.ContainsAny(cell, special) || strings.TrimSpace(cell) != cell {
				cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
			out.WriteString(cell)
		}
		out.WriteByte('\n')
	}
	return out.Bytes()
}

func (l *layout) cell(c column) string {
	text := strings.ToValidUTF8(c.text(), "\ufffd")
	switch c.field.(type) {
	case *string, *[]Trait, *[]Caveat:
		return Neutralise(text)
	case *Figure:
		if l.decimalCommas {
			return strings.Replace(text, ".", ",", 1)
		}
	}
	return text
}
