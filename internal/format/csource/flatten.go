package csource

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
)

var (
	branchEnd  = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(?:else|elif|endif)\b[^\n\\]*\n`)
	pragmaOnce = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b`)
)

// Flatten returns the source with its headers in their places, and line numbers kept true.
func (t *Tree) Flatten() (string, error) {
	var out strings.Builder
	err := t.flatten(&out, []string{t.Path})
	return out.String(), err
}

// flatten writes the last file of a stack, in which each includes the next.
func (t *Tree) flatten(out *strings.Builder, stack []string) error {
	path := stack[len(stack)-1]
	c := copier{out: out, path: path, text: t.Files[path], code: withoutComments(t.Files[path])}
	c.remark = len(t.Files) > 1

	// The pragma means nothing once a header is in place, so a guard does its work.
	if at := pragmaOnce.FindStringIndex(c.code); at != nil && len(stack) > 1 {
		fmt.Fprintf(out, "#ifndef ONCE_%[1]x\n#define ONCE_%[1]x\n", sha256.Sum224([]byte(path)))
		defer out.WriteString("\n#endif")
		c.text = c.text[:at[0]] + blank(c.text[at[0]:at[1]]) + c.text[at[1]:]
	}
	c.markLine()
	for _, inc := range includes(c.code) {
		header := t.find(path, inc)
		if header == "" {
			continue
		}
		c.copyTo(inc.start)
		c.done = inc.end // what follows the name, such as the start of a comment, stays

		// A header that includes itself would be left empty by its guard.
		if !slices.Contains(stack, header) {
			if err := t.flatten(out, append(stack, header)); err != nil {
				return err
			}
		}
		out.WriteString("\n")
		c.markLine()
		if out.Len() > MaxBytes {
			return fmt.Errorf("%s is over the limit of %s with its headers in place", t.Path, units.Bytes(MaxBytes))
		}
	}
	c.copyTo(len(c.text))
	return nil
}

// copier writes out one file, piece by piece.
type copier struct {
	out        *strings.Builder
	path, text string
	code       string // text without its comments
	done       int    // how much of text has been dealt with

	// remark repeats the line mark after each branch of an #if, since a compiler ignores those in one that it skips.
	remark bool
}

func (c *copier) markLine() {
	line := strings.Count(c.text[:c.done], "\n") + 1
	c.out.WriteString(backend.LineMark(line, c.path))
}

func (c *copier) copyTo(end int) {
	start := c.done
	for _, at := range branchEnd.FindAllStringIndex(c.code[start:end], -1) {
		line := c.text[start+at[0] : start+at[1]]
		mayEndInComment := strings.Contains(line, "/*")
		if c.remark && !mayEndInComment {
			c.write(start + at[1])
			c.markLine()
		}
	}
	c.write(end)
}

func (c *copier) write(end int) {
	c.out.WriteString(c.text[c.done:end])
	c.done = end
}

var lineMark = regexp.MustCompile(`^#line (\d+) (".*")$`)

// ParseLineMark reads a line that [backend.LineMark] wrote.
func ParseLineMark(text string) (line int, file string, ok bool) {
	m := lineMark.FindStringSubmatch(text)
	if m == nil {
		return 0, "", false
	}
	line, _ = strconv.Atoi(m[1])
	file, _ = strconv.Unquote(m[2])
	return line, file, true
}
