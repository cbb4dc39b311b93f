package reference

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/textfile"
)

var (
	// scriptEndings are those of files that may name more files, and that may be named without their ending.
	scriptEndings = strings.Fields(".py .sh .jl .r .m .js .mjs .lua .pl .rb")

	word        = regexp.MustCompile(`[\pL\pN_]+`)
	pathText    = regexp.MustCompile(`[\pL\pN_./+-]*[./][\pL\pN_./+-]+`)
	quotedText  = regexp.MustCompile(`"([^"\n]+)"|'([^'\n]+)'`)
	commentLine = regexp.MustCompile(`(?m)^[ \t]*#.*$`)

	// writtenFile matches a file's name where the file is being written, as a log is. That is no input.
	writtenFile = regexp.MustCompile(`["'][^"'\n]+["']\)?(\s*,\s*(mode\s*=\s*)?|\.open\()["'][wa][bt+]*["']` +
		`|>>?\s*["']?[\w./-]+\.\w+["']?\s*($|;|\n)` +
		`|\b(ofstream\s+\w+|save\w*|tofile)\s*\(\s*["'][^"'\n]+["']`)
)

const maxScriptBytes = 4 << 20

// search finds the files that a program may read, from the names in its text.
type search struct {
	root    string
	words   map[string]bool // all that may be a module's name
	names   map[string]bool // all that may be a path
	folders map[string]bool
	found   map[string]bool
}

func newSearch(root string) *search {
	return &search{
		root:    root,
		words:   map[string]bool{},
		names:   map[string]bool{},
		folders: map[string]bool{root: true},
		found:   map[string]bool{},
	}
}

// CommandFiles returns the files that a command names, and those that they in turn name or may import.
func CommandFiles(folder string, words []string) []string {
	s := newSearch(folder)
	for _, word := range words {
		s.take(within(folder, word))
		s.read(word)
	}
	return s.finish()
}

// NamedFiles returns the files whose names are in the texts, such as a table that a C source opens.
func NamedFiles(folder string, texts []string) []string {
	s := newSearch(folder)
	for _, text := range texts {
		s.read(text)
	}
	clear(s.words) // C imports nothing by a bare name
	return s.finish()
}

func within(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

func (s *search) read(text string) {
	text = writtenFile.ReplaceAllString(commentLine.ReplaceAllString(text, ""), " ")
	for _, w := range word.FindAllString(text, -1) {
		s.words[w] = true
	}
	for _, name := range pathText.FindAllString(text, -1) {
		s.names[name] = true
	}
	for _, m := range quotedText.FindAllStringSubmatch(text, -1) {
		s.names[m[1]+m[2]] = true
	}
}

// finish looks for every name in every folder, until nothing new turns up.
func (s *search) finish() []string {
	for known := -1; known < len(s.found)+len(s.folders); {
		known = len(s.found) + len(s.folders)
		for _, folder := range slices.Sorted(maps.Keys(s.folders)) {
			s.findNames(folder)
			s.findModules(folder)
		}
	}
	return slices.Sorted(maps.Keys(s.found))
}

func (s *search) findNames(folder string) {
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		path := within(folder, name)
		info, err := os.Stat(path)
		switch {
		case err != nil || isKernel(name) || isSystemFile(path):
		case !info.IsDir():
			s.take(path)
		case folder == s.root && name != "/": // or ".." would climb without end
			s.folders[path] = true
		}
	}
}

func (s *search) findModules(folder string) {
	entries, _ := os.ReadDir(folder) // the program could not read it either
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(folder, name)
		stem, _, _ := strings.Cut(name, ".")
		isModule := isScript(name) || filepath.Ext(name) == ".so"
		switch {
		case entry.IsDir() && s.words[name]:
			s.folders[path] = true
		case isModule && s.words[stem], name == "__init__.py" && len(s.words) > 0:
			s.take(path)
		}
	}
}

// take adds a file, if there is one.
func (s *search) take(path string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || s.found[path] {
		return
	}
	s.found[path] = true
	if !isScript(path) && filepath.Ext(path) != "" {
		return
	}
	text, err := textfile.Read(path, maxScriptBytes)
	if err == nil && !strings.Contains(text, "\x00") {
		s.folders[filepath.Dir(path)] = true
		s.read(text)
	}
}

func isScript(name string) bool {
	return slices.Contains(scriptEndings, strings.ToLower(filepath.Ext(name)))
}

// isKernel keeps a mention in a comment from tying the reference to the kernels' text.
func isKernel(name string) bool {
	ending := filepath.Ext(name)
	inLanguage := func(api backend.API) bool { return api.Language().Extension == ending }
	return ending != "" && slices.ContainsFunc(backend.APIs(), inLanguage)
}

// isSystemFile reports whether a path is the operating system's, whose contents are never the same twice.
func isSystemFile(path string) bool {
	return slices.ContainsFunc([]string{"/proc/", "/sys/", "/dev/"}, func(top string) bool {
		return strings.HasPrefix(path, top)
	})
}
