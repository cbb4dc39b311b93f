package reference

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// language is C or C++.
type language struct {
	title, name string   // for people, and for -x
	variable    string   // of the environment, which names its compiler
	usual       []string // its compilers otherwise
	flags       []string
}

var (
	// Compilers differ in which of the habits of old C they take for errors.
	c = &language{
		title: "C", name: "c", variable: "CC", usual: []string{"cc", "gcc", "clang"},
		flags: []string{
			"-std=gnu11", "-fcommon", "-Wno-implicit-int", "-Wno-implicit-function-declaration",
			"-Wno-int-conversion", "-Wno-incompatible-pointer-types", "-Wno-return-mismatch",
		},
	}
	cpp = &language{
		title: "C++", name: "c++", variable: "CXX", usual: []string{"c++", "g++", "clang++"},
		flags: []string{"-Wno-register", "-Wno-narrowing", "-Wno-write-strings", "-fno-access-control"},
	}
)

func languageOf(file string) *language {
	if filepath.Ext(file) == ".c" {
		return c
	}
	return cpp
}

// compiler is a command that takes GCC's options.
type compiler struct {
	*language
	words []string
	stamp string // changes when it is replaced
}

func findCompiler(l *language) (compiler, error) {
	if words := strings.Fields(os.Getenv(l.variable)); len(words) > 0 {
		if _, err := exec.LookPath(os.Getenv(l.variable)); err == nil {
			words = []string{os.Getenv(l.variable)} // a path with spaces
		}
		found, err := newCompiler(l, words)
		if err != nil {
			return compiler{}, fmt.Errorf("the reference needs a %s compiler, and %s names %s, which cannot be run",
				l.title, l.variable, words[0])
		}
		return found, nil
	}
	for _, name := range l.usual {
		if found, err := newCompiler(l, []string{name}); err == nil {
			return found, nil
		}
	}
	return compiler{}, fmt.Errorf("the reference needs a %s compiler, and none of %s is on the PATH; "+
		"install one, or name it in %s", l.title, strings.Join(l.usual, ", "), l.variable)
}

func newCompiler(l *language, words []string) (compiler, error) {
	path, err := exec.LookPath(words[0])
	if err != nil {
		return compiler{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return compiler{}, err
	}
	words[0], err = filepath.Abs(path) // it runs in another folder
	return compiler{language: l, words: words, stamp: fmt.Sprint(words, info.Size(), info.ModTime().UnixNano())}, err
}

// compileError is a compiler's refusal.
type compileError struct{ log string }

func (e *compileError) Error() string { return e.log }

const compileLimit = 10 * time.Minute

// run runs the compiler in a folder.
func (c compiler) run(ctx context.Context, w *workspace, folder string, args []string) error {
	var log strings.Builder
	cmd := exec.Command(c.words[0], slices.Concat(c.words[1:], args)...)
	cmd.Dir = folder
	cmd.Env = append(cmd.Environ(), "TMPDIR="+w.folder, "LC_ALL=C")
	cmd.Stdout = &log
	cmd.Stderr = &log
	err := w.run(ctx, cmd, compileLimit)
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		text := strings.ReplaceAll(log.String(), w.folder+string(filepath.Separator), "")
		return &compileError{log: excerpt(text, err)}
	}
	if err != nil {
		return fmt.Errorf("building the reference with %s: %w", c.words[0], err)
	}
	return nil
}

// excerpt returns the part of a log that tells of its first errors.
func excerpt(log string, exit error) string {
	const maxLines = 30
	if strings.TrimSpace(log) == "" {
		return "the compiler ended with " + exit.Error()
	}
	lines := strings.Split(strings.TrimSpace(log), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "from <command-line>") })
	isDiagnostic := func(line string) bool { return strings.Contains(line, ": error: ") }
	isWarning := func(line string) bool { return strings.Contains(line, ": warning: ") }
	if first := slices.IndexFunc(lines, isDiagnostic); first > 0 && slices.ContainsFunc(lines[:first], isWarning) {
		lines = lines[first:]
	}
	return strings.Join(lines[:min(len(lines), maxLines)], "\n")
}
