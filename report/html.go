package report

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
)

//go:embed page.html
var pageTemplate string

// WriteHTML writes the page as one file that needs no network and runs no script.
func (p *Page) WriteHTML(w io.Writer) error {
	functions := template.FuncMap{"plain": table.Plain, "numeric": numericColumns, "svg": inlineSVG}
	page := template.Must(template.New("page").Funcs(functions).Parse(pageTemplate))
	return page.Execute(w, p.sections)
}

func numericColumns(t table.Table) []bool {
	numeric := make([]bool, len(t.Header))
	for i := range numeric {
		numeric[i] = t.Numeric(i)
	}
	return numeric
}

// inlineSVG returns a figure as an element of a page.
func inlineSVG(f Figure) (template.HTML, error) {
	var out strings.Builder
	err := f.Write(&out, "svg")
	_, rest, _ := strings.Cut(out.String(), "<svg")
	return template.HTML(`<svg role="img"` + rest), err // the plot's writer has escaped its text
}
