// Package preprocess is the preprocessor of CUDA C++, OpenCL C and host code.
// A header that is not here, such as one of the system or the toolkit, is listed and passed over.
package preprocess

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/textfile"
)

// MaxBytes is the largest source, with its headers in place.
const MaxBytes = 32 << 20

const (
	maxTokens = 4_000_000 // in a source, and apart from those in all that its macros give on the way
	maxDepth  = 200       // of headers within headers, and of macros within arguments
)

// ErrLong means that a source has too many tokens, as a large table has. A compiler may well take it.
var ErrLong = errors.New("over the limit")

// File is a source as the compiler's parser gets it, with what was learnt on the way.
type File struct {
	Tokens    []Token
	Macros    map[string]*Macro // the last definition of each, though it may have been undefined since
	Missing   []Header          // the headers that were not found, each once
	Undefined []Tested          // the macros that a condition tests and nothing defines
	Errors    []Message         // the #error directives that were reached

	parts []*part
}

// Header is what an #include names.
type Header struct {
	Name   string
	Quoted bool
	File   string
	Line   int
}

// Tested is a macro in a condition.
type Tested struct {
	Name   string
	Valued bool // its value is used, as in "#if TILE > 1", and not only whether it is defined
	File   string
	Line   int
}

// Message is the text of a directive.
type Message struct {
	Text string
	File string
	Line int
}

// reader holds the state of one preprocessing.
type reader struct {
	*File
	options   Options
	defined   map[string]*Macro
	expanding map[*Macro]bool
	open      []*input          // the files being read, each included by the one before
	texts     map[string]string // by path
	guards    map[string]string // the macro whose definition makes a header empty, by path; "" for #pragma once
	tested    map[string]int    // indexes of Undefined
	counter   int

	depth, spent, bytes int
	last                Token // the macro that was last expanded
	err                 error
}

// Read preprocesses a file. It fails only for a file that cannot be read, or at a limit.
func Read(path string, options Options) (*File, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Text(path, text, options)
}

// ReadText reads a source or a header.
func ReadText(path string) (string, error) {
	text, err := textfile.Read(path, MaxBytes)
	// A compiler would take the first for the end of the source.
	if strings.Contains(strings.TrimRight(text, "\x00"), "\x00") {
		return "", fmt.Errorf("%s has zero bytes in it, as UTF-16 does; save it as UTF-8", path)
	}
	return text, err
}

// Text is [Read] for a file whose text is in hand.
func Text(path, text string, options Options) (*File, error) {
	r := &reader{
		File:      &File{Macros: map[string]*Macro{}},
		options:   options,
		defined:   map[string]*Macro{},
		expanding: map[*Macro]bool{},
		texts:     map[string]string{},
		guards:    map[string]string{},
		tested:    map[string]int{},
	}
	for _, d := range slices.Concat(predefined(options.Language), options.Defines) {
		if m := parseMacro(Lex(d.Name + " " + d.Value)); m != nil {
			m.Given = true
			r.define(m)
		}
	}
	r.enter(path, strings.TrimPrefix(text, "\ufeff"))
	e := expander{reader: r, source: r.nextInFiles}
	for t := e.next(); t.Kind != End; t = e.next() {
		t.index = int32(len(r.Tokens))
		r.Tokens = append(r.Tokens, t)
		if len(r.Tokens) > maxTokens {
			r.err = fmt.Errorf("%s is %w of %d tokens", path, ErrLong, maxTokens)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	r.Undefined = slices.DeleteFunc(r.Undefined, func(t Tested) bool { return r.Macros[t.Name] != nil })
	return r.File, nil
}

func (r *reader) define(m *Macro) {
	r.defined[m.Name] = m
	r.Macros[m.Name] = m
}

func (r *reader) fail(at Token, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s:%d: %s", at.File, at.Line, fmt.Sprintf(format, args...))
	}
}

// spend counts the work of expanding macros.
func (r *reader) spend(tokens int) {
	r.spent += tokens
	if r.spent > maxTokens {
		r.fail(r.last, "at %s, the macros pass the limit of %d tokens", r.last.Text, maxTokens)
	}
}

// descend goes one level into a macro, if the limit allows. The caller then comes back up.
func (r *reader) descend() bool {
	if r.depth >= maxDepth {
		r.fail(r.last, "at %s, the macros are nested over %d deep", r.last.Text, maxDepth)
		return false
	}
	r.depth++
	return true
}
