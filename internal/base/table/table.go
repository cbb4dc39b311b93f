// Package table lays text out in columns for a terminal.
package table

import (
	"regexp"
	"strings"
	"unicode"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Table is a header and rows of plain text.
type Table struct {
	Header []string
	Rows   [][]string
}

var quantity = regexp.MustCompile(`^[-+]?\d[\d.]*(%| ?\S*)$`)

// Numeric reports whether a column holds mostly quantities, and so is aligned to the right.
func (t Table) Numeric(column int) bool {
	votes := 0
	for _, row := range t.Rows {
		if quantity.MatchString(row[column]) {
			votes++
		} else if row[column] != "" {
			votes--
		}
	}
	return votes > 0
}

// String lays the table out. Each line ends in a newline.
func (t Table) String() string {
	w := pretty.NewWriter()
	style := pretty.StyleDefault
	style.Options = pretty.Options{}
	style.Box.PaddingLeft, style.Box.PaddingRight, style.Format.Header = "", "  ", text.FormatDefault
	w.SetStyle(style)
	w.SuppressTrailingSpaces()
	convert := func(cells []string) (row pretty.Row) {
		for _, cell := range cells {
			row = append(row, Plain(cell))
		}
		return row
	}
	var columns []pretty.ColumnConfig
	for i := range t.Header {
		if t.Numeric(i) {
			columns = append(columns, pretty.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	w.SetColumnConfigs(columns)
	w.AppendHeader(convert(t.Header))
	for _, row := range t.Rows {
		w.AppendRow(convert(row))
	}
	return w.Render() + "\n"
}

// Plain replaces the characters with which text could command a terminal or break a line.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}
