package csource

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/internal/base/units"
)

// MaxBytes is the largest source, with its headers in place.
const MaxBytes = 32 << 20

var (
	include    = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>|(\w+))[^\n]*`)
	branchEnd  = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(?:else|elif|endif)\b[^\n\\]*\n`)
	pragmaOnce = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b`)
)

// Tree is a source file and the headers that it includes from its own and the given folders.
type Tree struct {
	Path     string
	Files    map[string]string // text, by path
	Computed bool              // a macro names a header, so Files may lack one
	folders  []string
}

// ReadTree reads a source file and, whatever conditions surround them, its headers.
func ReadTree(path string, folders []string) (*Tree, error) {
	t := &Tree{Path: path, Files: map[string]string{}, folders: folders}
	return t, t.read(path)
}

func (t *Tree) read(path string) (err error) {
	if _, done := t.Files[path]; done {
		return nil
	}
	if t.Files[path], err = textfile.Read(path, MaxBytes); err != nil {
		return err
	}
	for _, m := range include.FindAllStringSubmatch(uncommented(t.Files[path]), -1) {
		t.Computed = t.Computed || m[3] != ""
		if header := t.find(path, m); header != "" {
			if err := t.read(header); err != nil {
				return err
			}
		}
	}
	return nil
}

func uncommented(text string) string {
	return commentOrString.ReplaceAllStringFunc(text, func(s string) string {
		if s[0] == '/' {
			return blank(s)
		}
		return s
	})
}

// find returns the file that a match of include names, or "" if it is left to the compiler.
func (t *Tree) find(from string, m []string) string {
	name, folders := m[1]+m[2], append([]string{filepath.Dir(t.Path)}, t.folders...)
	if m[1] != "" {
		folders = slices.Insert(folders, 0, filepath.Dir(from))
	}
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	for _, folder := range folders {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && !info.IsDir() {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// Text returns all the files' text, in a fixed order.
func (t *Tree) Text() string {
	var texts []string
	for _, text := range t.Files {
		texts = append(texts, text)
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

// Flatten returns the source with its headers in their places, and line numbers kept true.
func (t *Tree) Flatten() (string, error) {
	var out strings.Builder
	err := t.flatten(&out, []string{t.Path})
	return out.String(), err
}

func (t *Tree) flatten(out *strings.Builder, stack []string) error {
	path := stack[len(stack)-1]
	text, done := t.Files[path], 0
	code := uncommented(text)
	if at := pragmaOnce.FindStringIndex(code); at != nil && len(stack) > 1 {
		fmt.Fprintf(out, "#ifndef ONCE_%[1]x\n#define ONCE_%[1]x\n", sha256.Sum224([]byte(path)))
		defer out.WriteString("\n#endif")
		text = text[:at[0]] + blank(text[at[0]:at[1]]) + text[at[1]:]
	}
	out.WriteString(backend.LineMark(1, path))
	// A compiler ignores the line marks in a branch that it skips, so they are repeated after each.
	write := func(end int) {
		start := done
		for _, at := range branchEnd.FindAllStringIndex(code[done:end], -1) {
			if after := start + at[1]; len(t.Files) > 1 && text[after-1] == '\n' && !strings.Contains(text[start+at[0]:after], "/*") {
				out.WriteString(text[done:after] + backend.LineMark(strings.Count(text[:after], "\n")+1, path))
				done = after
			}
		}
		out.WriteString(text[done:end])
	}
	for _, at := range include.FindAllStringSubmatchIndex(code, -1) {
		header := t.find(path, include.FindStringSubmatch(code[at[0]:at[1]]))
		if header == "" {
			continue
		}
		write(at[0])
		// What follows the name, such as the start of a comment, stays.
		if done = max(at[3], at[5]) + 1; !slices.Contains(stack, header) { // else its guard would leave it empty
			if err := t.flatten(out, append(stack, header)); err != nil {
				return err
			}
		}
		if out.WriteString("\n" + backend.LineMark(strings.Count(text[:done], "\n")+1, path)); out.Len() > MaxBytes {
			return fmt.Errorf("%s is over the limit of %s with its headers in place", t.Path, units.Bytes(MaxBytes))
		}
	}
	write(len(text))
	return nil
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
