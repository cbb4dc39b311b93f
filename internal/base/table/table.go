// Package table lays text out in columns, for a terminal or as Markdown.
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

var quantity = regexp.MustCompile(`^[-+]?\d[\d.]*(%| ?\S*)( ±\S+)?$`)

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

// String lays the table out for a terminal. Each line ends in a newline.
func (t Table) String() string {
	style := pretty.StyleDefault
	style.Options = pretty.Options{}
	style.Box.PaddingLeft = ""
	style.Box.PaddingRight = "  "
	style.Format.Header = text.FormatDefault

	w := t.writer(Plain)
	w.SetStyle(style)
	w.SuppressTrailingSpaces()
	return w.Render() + "\n"
}

// writer returns a writer that holds the table's cells, each escaped.
func (t Table) writer(escape func(string) string) pretty.Writer {
	convert := func(cells []string) pretty.Row {
		row := make(pretty.Row, len(cells))
		for i, cell := range cells {
			row[i] = escape(cell)
		}
		return row
	}
	w := pretty.NewWriter()
	w.SetColumnConfigs(t.alignments())
	w.AppendHeader(convert(t.Header))
	for _, row := range t.Rows {
		w.AppendRow(convert(row))
	}
	return w
}

func (t Table) alignments() []pretty.ColumnConfig {
	var columns []pretty.ColumnConfig
	for i := range t.Header {
		if t.Numeric(i) {
			right := pretty.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight}
			columns = append(columns, right)
		}
	}
	return columns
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
