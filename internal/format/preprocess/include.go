package preprocess

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/units"
)

// maxParts is how often headers may be read for one source.
const maxParts = 20_000

// part is one reading of a file.
type part struct {
	path, text string
	directives []span      // but for pragmas, which are tokens
	includes   []inclusion // those that were reached
}

// inclusion is an #include, and what came of it.
type inclusion struct {
	Header
	site  span
	found bool
	part  int // the reading that it led to; 0 if there was none, as for a header that was read before
}

func (r *reader) enter(path, text string) {
	l := lexer{text: text, file: path, line: 1, part: int32(len(r.parts))}
	r.parts = append(r.parts, &part{path: path, text: text})
	r.open = append(r.open, &input{lexer: l, path: filepath.Clean(path)})
	r.bytes += len(text)
	if r.bytes > MaxBytes {
		source := r.parts[0].path
		r.err = fmt.Errorf("%s is over the limit of %s with its headers in place", source, units.Bytes(MaxBytes))
	}
}

func (r *reader) leave() {
	in := r.current()
	if _, once := r.guards[in.path]; !once && in.items == 1 && in.guard != "" {
		r.guards[in.path] = in.guard
	}
	r.open = r.open[:len(r.open)-1]
}

func (r *reader) include(hash Token, operands []Token) {
	includer := r.parts[hash.site.part]
	inc := inclusion{Header: r.header(operands), site: hash.site}
	inc.File, inc.Line = hash.File, hash.Line
	if inc.Name == "" {
		return
	}
	path := r.find(inc.Header)
	inc.found = path != ""
	switch guard, guarded := r.guards[path]; {
	case !inc.found:
		if !slices.ContainsFunc(r.Missing, func(h Header) bool { return h.Name == inc.Name }) {
			r.Missing = append(r.Missing, inc.Header)
		}
		r.spend(len(r.Missing))
	case guarded && (guard == "" || r.defined[guard] != nil):
	case len(r.open) >= maxDepth:
		r.fail(hash, "headers are nested over %d deep; %s may include itself", maxDepth, inc.Name)
	case len(r.parts) >= maxParts:
		r.fail(hash, "headers are included over %d times", maxParts)
	default:
		inc.part = len(r.parts)
		r.enter(path, r.textOf(path))
	}
	includer.includes = append(includer.includes, inc)
}

func (r *reader) textOf(path string) string {
	if _, read := r.texts[path]; !read && r.err == nil {
		r.texts[path], r.err = ReadText(path)
	}
	return r.texts[path]
}

// header reads the operand of an #include. Its name is empty if there is none.
func (r *reader) header(operand []Token) Header {
	if At(operand, 0).Kind == Name {
		operand = r.expandAll(operand, false)
	}
	if first := At(operand, 0); first.Kind == String {
		return Header{Name: strings.Trim(first.Text, `"`), Quoted: true}
	}
	end := slices.IndexFunc(operand, func(t Token) bool { return t.Text == ">" })
	if At(operand, 0).Text != "<" || end < 0 {
		return Header{}
	}
	return Header{Name: Join(operand[1:end])}
}

func (r *reader) find(h Header) string {
	return h.Find(r.current().path, append([]string{filepath.Dir(r.parts[0].path)}, r.options.Include...))
}

// Find returns the header's path, or "" if it is neither in the folders nor, if quoted, beside the file that names it.
func (h Header) Find(from string, folders []string) string {
	if h.Quoted {
		folders = append([]string{filepath.Dir(from)}, folders...)
	}
	if filepath.IsAbs(h.Name) {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, h.Name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}
