package table

import (
	"regexp"
	"strings"
)

// Markdown lays the table out as Markdown, which shows each cell as it is. Each line ends in a newline.
func (t Table) Markdown() string {
	return t.writer(markdownCell).RenderMarkdown() + "\n"
}

// MarkdownText returns text that any Markdown shows as it is.
func MarkdownText(s string) string {
	return strings.ReplaceAll(markdownCell(s), "|", `\|`)
}

var (
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

	// markup matches inline syntax, the start of a list or a heading, and what would become a link.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]~#$!@]" + `|^[-+=]|^\d+[.)] |://|www\.`)
)

// markdownCell escapes all but "|", which the table's writer escapes itself.
func markdownCell(s string) string {
	s = entities.Replace(strings.TrimSpace(Plain(s)))
	return markup.ReplaceAllStringFunc(s, func(match string) string {
		punctuation := strings.TrimLeft(match, "w0123456789")
		return strings.TrimSuffix(match, punctuation) + `\` + punctuation
	})
}
