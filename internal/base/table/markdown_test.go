package table

import "testing"

func TestMarkdownShowsTextAsItIs(t *testing.T) {
	for text, want := range map[string]string{
		`a|b`:              `a\|b`,
		`a\|b`:             `a\\\|b`,
		"two\nlines":       `two lines`,
		`<b>*x*</b> &lt;`:  `&lt;b&gt;\*x\*&lt;/b&gt; &amp;lt;`,
		`12. - item`:       `12\. - item`,
		`www.a.b ftp://cd`: `www\.a.b ftp\://cd`,
	} {
		if got := MarkdownText(text); got != want {
			t.Errorf("the text %q became %q, want %q", text, got, want)
		}
		table := Table{Header: []string{text, "n"}, Rows: [][]string{{text, "1"}}}
		wantTable := "| " + want + " | n |\n| --- | ---:|\n| " + want + " | 1 |\n"
		if got := table.Markdown(); got != wantTable {
			t.Errorf("got\n%swant\n%s", got, wantTable)
		}
	}
}
