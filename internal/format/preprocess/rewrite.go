package preprocess

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// Edit is a change to some of a file's tokens.
type Edit struct {
	Tokens []Token // of [File.Tokens]
	Prefix string  // is put before them; if it is empty, they are taken out
}

// Rewritten is a source and the headers that it includes, by their new names.
type Rewritten struct {
	Text    string
	Headers map[string]string
}

// replacement is new text for a span, which keeps its number of lines.
type replacement struct {
	span
	text string
}

// Rewrite returns the source with edits made and its lines where they were. Its macros and conditions are still there
// for the compiler to obey. Each header that is missing is replaced by the text that missing returns.
func (f *File) Rewrite(edits []Edit, missing func(Header) string) Rewritten {
	byPart := make([][]replacement, len(f.parts))
	for _, r := range f.replacements(edits) {
		byPart[r.part] = append(byPart[r.part], r)
	}
	out := Rewritten{Headers: map[string]string{}}
	for i, p := range f.parts {
		for j, inc := range p.includes {
			var name string
			switch {
			case inc.part != 0:
				name = partName(inc.part)
			case !inc.found:
				name = fmt.Sprintf("twinbench-%d-%d.h", i, j)
				out.Headers[name] = backend.LineMark(inc.Line, inc.File) + missing(inc.Header) + "\n"
			}
			r := replacement{span: inc.site}
			if name != "" {
				r.text = `#include "` + name + `"`
			}
			byPart[i] = append(byPart[i], r)
		}
		if i == 0 {
			out.Text = p.with(byPart[i])
		} else {
			out.Headers[partName(i)] = backend.LineMark(1, p.path) + p.with(byPart[i]) + "\n"
		}
	}
	return out
}

func partName(index int) string { return fmt.Sprintf("twinbench-%d.h", index) }

// replacements turns edits of tokens into edits of text. A use of a macro of which only a part goes is spelled out.
func (f *File) replacements(edits []Edit) []replacement {
	dropped := make([]bool, len(f.Tokens))
	prefixes := map[int32]string{}
	for _, e := range edits {
		if e.Prefix != "" {
			prefixes[e.Tokens[0].index] = e.Prefix
			continue
		}
		for _, t := range e.Tokens {
			dropped[t.index] = true
		}
	}
	all := f.gaps(dropped)
	for rest := f.Tokens; len(rest) > 0; {
		site := rest[0].site
		edited := false
		var kept []string
		for len(rest) > 0 && rest[0].site.part == site.part && rest[0].site.start == site.start {
			t := rest[0]
			rest = rest[1:]
			site = site.through(t.site)
			edited = edited || dropped[t.index] || prefixes[t.index] != ""
			if !dropped[t.index] {
				kept = append(kept, prefixes[t.index]+t.inline())
			}
		}
		if edited {
			all = append(all, replacement{span: site, text: " " + strings.Join(kept, " ") + " "})
		}
	}
	return all
}

// inline spells a token so that others may follow it on its line.
func (t Token) inline() string {
	if t.Kind == Pragma {
		return "_Pragma(" + strconv.Quote(strings.TrimPrefix(t.Text, "#pragma ")) + ")"
	}
	return t.Text
}

// gaps takes out the text that has no kept token on either side. That is mostly comments, but also the branches
// that were passed over, which the compiler may enter since it knows the macros of the headers that are missing here.
func (f *File) gaps(dropped []bool) []replacement {
	ends := make([]int32, len(f.parts)) // of each part's latest token
	kept := make([]bool, len(f.parts))  // that token is
	var all []replacement
	for i, t := range f.Tokens {
		part := t.site.part
		if dropped[i] && !kept[part] {
			all = append(all, f.allButDirectives(span{part: part, start: ends[part], end: t.site.start})...)
		}
		ends[part], kept[part] = t.site.end, !dropped[i]
	}
	for i, p := range f.parts {
		if !kept[i] {
			all = append(all, f.allButDirectives(span{part: int32(i), start: ends[i], end: int32(len(p.text))})...)
		}
	}
	return all
}

// allButDirectives takes out a gap between tokens, unless it may have device code, which must not vanish unseen.
func (f *File) allButDirectives(gap span) []replacement {
	if gap.start >= gap.end || strings.Contains(f.parts[gap.part].text[gap.start:gap.end], "__device__") {
		return nil
	}
	directives := f.parts[gap.part].directives
	first, _ := slices.BinarySearchFunc(directives, gap, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var all []replacement
	for _, d := range directives[first:] {
		if d.start >= gap.end {
			break
		}
		all = append(all, replacement{span: span{part: gap.part, start: gap.start, end: d.start}})
		gap.start = d.end
	}
	return append(all, replacement{span: gap})
}

func (p *part) with(replacements []replacement) string {
	slices.SortStableFunc(replacements, func(a, b replacement) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	var text strings.Builder
	var done int32
	for _, r := range replacements {
		if r.start < done {
			continue
		}
		text.WriteString(p.text[done:r.start])
		text.WriteString(r.text)
		text.WriteString(strings.Repeat("\n", strings.Count(p.text[r.start:r.end], "\n")))
		done = r.end
	}
	text.WriteString(p.text[done:])
	return text.String()
}
