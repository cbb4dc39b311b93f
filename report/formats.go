package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/internal/base/table"
)

//go:embed page.html
var pageTemplate string

func numericColumns(t table.Table) []bool {
	numeric := make([]bool, len(t.Header))
	for i := range numeric {
		numeric[i] = t.Numeric(i)
	}
	return numeric
}

// WriteHTML writes the page as one file that needs no network and runs no script.
func (p *Page) WriteHTML(w io.Writer) error {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"plain": table.Plain, "numeric": numericColumns,
		"svg": func(f Figure) (template.HTML, error) {
			var out strings.Builder
			err := f.Write(&out, "svg")
			_, rest, _ := strings.Cut(out.String(), "<svg")
			return template.HTML(`<svg role="img"` + rest), err // the plot's writer has escaped its text
		},
	}).Parse(pageTemplate)).Execute(w, p.sections)
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]|~#$!@]|^[-+=]|^\\d+[.)] |://|www\\.")

// markdown returns text that any Markdown shows as it is.
func markdown(text string) string {
	text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(strings.TrimSpace(table.Plain(text)))
	return markdownSyntax.ReplaceAllStringFunc(text, func(syntax string) string {
		at := strings.IndexFunc(syntax, func(r rune) bool { return r != 'w' && (r < '0' || r > '9') })
		return syntax[:at] + `\` + syntax[at:]
	})
}

// WriteMarkdown writes the page as Markdown. It shows each plot at the address that link gives for its name, or none if link is nil.
func (p *Page) WriteMarkdown(w io.Writer, link func(name string) string) error {
	var out strings.Builder
	out.WriteString("# twinbench report\n")
	figures := p.Figures()
	for _, s := range p.sections {
		if s.Figures != nil && link == nil {
			continue
		}
		fmt.Fprintf(&out, "\n## %s\n\n", markdown(s.Title))
		for _, point := range s.Points {
			fmt.Fprintf(&out, "- %s\n", markdown(point))
		}
		if s.Note != "" {
			fmt.Fprintf(&out, "\n%s\n", markdown(s.Note))
		}
		for _, t := range s.Tables {
			rule := "|"
			for _, numeric := range numericColumns(t) {
				rule += map[bool]string{false: "---|", true: "--:|"}[numeric]
			}
			for i, row := range append([][]string{t.Header}, t.Rows...) {
				out.WriteString("\n|")
				for _, cell := range row {
					fmt.Fprintf(&out, " %s |", markdown(cell))
				}
				if i == 0 {
					out.WriteString("\n" + rule)
				}
			}
			out.WriteString("\n")
		}
		for _, f := range figures[:len(s.Figures)] {
			fmt.Fprintf(&out, "\n![%s](%s)\n\n%s\n", f.Name, link(f.Name), markdown(f.Caption))
		}
		figures = figures[len(s.Figures):]
	}
	_, err := io.WriteString(w, out.String())
	return err
}
