package manifest

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload/manifest/internal/reference"
)

// serial is a reference that the user already has: C or C++ with a call, or a command.
type serial struct {
	timeout time.Duration // 0 for the default

	command []*template

	source  *reference.Source // without the macros, which a case decides
	defines []define
	hidden  []string        // the macros that it is not given
	inText  map[string]bool // the names in its files and its call
	inCall  map[string]bool // the names that its call may come to, through macros

	// These cover the files that it may read. Data files may be large, so they are worked out when they are needed.
	fingerprint, key func() string
}

// readSerial reads the reference, unless that is a variant's name. Its macros and folders are the variant's.
func (v *variant) readSerial(n *node) *serial {
	if n == nil || !n.isMap {
		return nil
	}
	s := &serial{timeout: readTimeout(n.get("timeout"))}
	var covered coverage
	if n.get("command") != nil && n.get("source") == nil {
		n.only("command", "files", "timeout")
		covered = s.readCommand(n.get("command"), v.files)
	} else {
		n.only("source", "call", "function", "defines", "include", "options", "command", "files", "timeout")
		covered = s.readSource(n, v)
	}
	covered.listed = v.files.matches(n.get("files"))
	s.fingerprint = sync.OnceValue(covered.digest)
	s.key = sync.OnceValue(func() string {
		if covered.open {
			return rand.Text() // nothing that was kept can be trusted
		}
		return digest(s.fingerprint(), os.Getenv("CC"), os.Getenv("CXX"))
	})
	return s
}

func readTimeout(n *node) time.Duration {
	if n == nil {
		return 0
	}
	text := n.scalar()
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		n.fail("timeout must be a time above zero, such as 90s or 10m")
	}
	return timeout
}

func (s *serial) readCommand(n *node, files *sources) coverage {
	items := n.list()
	words := n.scalars()
	if !n.isList {
		if strings.ContainsAny(n.scalar(), `"'|<>;&$`) {
			n.fail("no shell reads the command, so give its words as a list, such as [python3, serial.py]")
		}
		words = strings.Fields(n.scalar())
	}
	if len(words) == 0 {
		n.fail("command needs a program, as in [python3, serial.py]")
	}
	var patterns []string
	for i, word := range words {
		item := *items[min(i, len(items)-1)]
		if strings.ContainsAny(word, " \n\"'$") { // a script, whose braces are its own
			s.command = append(s.command, &template{text: word})
			continue
		}
		t := parseTemplate(&node{file: item.file, line: item.line, key: item.key, text: word})
		s.command = append(s.command, t)
		if len(t.parts) > 0 {
			patterns = append(patterns, placeholder.ReplaceAllString(word, "*"))
		}
	}
	return coverage{folder: files.folder, find: func() []string {
		named := slices.Clone(words)
		for _, pattern := range patterns {
			named = append(named, files.glob(pattern)...)
		}
		return reference.CommandFiles(files.folder, named)
	}}
}

var (
	functionSyntax = regexp.MustCompile(`^[A-Za-z_][\w:]*(<.*>)?$`)
	needsAlignment = regexp.MustCompile(`intrin\.h|arm_neon\.h|(?i:align)|vector_size`)
)

func (s *serial) readSource(n *node, v *variant) coverage {
	call, function := n.get("call"), n.get("function")
	at := call
	switch {
	case n.get("command") != nil:
		n.fail("a reference has a source or a command, and not both")
	case len(n.get("source").list()) == 0:
		n.fail("a reference needs a source, a command, or to be the name of a variant")
	case (call == nil) == (function == nil):
		n.fail("a reference's source needs either `function: NAME` or `call: \"STATEMENTS\"`")
	case function != nil && !functionSyntax.MatchString(function.scalar()):
		function.fail("%q is not a function's name; statements belong under call", function.scalar())
	case function != nil:
		at = function
	}
	s.source = &reference.Source{
		Folder:   v.files.folder,
		Call:     call.scalar(),
		Function: function.scalar(),
		Manifest: at.file,
		Line:     at.line,
	}
	s.readBuildKeys(n, v)
	text, covered := s.readFiles(n.get("source"), v.files)
	s.source.Aligned = needsAlignment.MatchString(text)
	s.inText = csource.Names(text + "\n" + s.source.Call + "\n" + s.source.Function)
	s.source.Inline = s.inText["inline"] || s.inText["__forceinline__"] || s.inText["constexpr"]

	macros := csource.Macros(text)
	for _, d := range s.defines {
		macros[d.identifier()] += " " + d.value.text
	}
	s.inCall = csource.Reached(csource.Names(s.source.Call), macros)
	return covered
}

// readBuildKeys reads the macros, folders and options. Of the kernels' options only -D and -I mean anything here.
func (s *serial) readBuildKeys(n *node, v *variant) {
	var shared, own step
	include := slices.Concat(
		n.get("include").scalars(), own.readOptions(n.get("options")),
		v.root.get("include").scalars(), shared.readOptions(v.root.get("options")))
	for _, folder := range include {
		if info, err := os.Stat(v.files.path(folder)); err != nil || !info.IsDir() {
			n.fail("the include folder %s does not exist", v.files.path(folder))
		}
		s.source.Include = append(s.source.Include, localName(folder))
	}
	s.source.Options = own.options
	s.defines = slices.Concat(v.defines, shared.defines, own.defines, readDefines(n.get("defines")))
	for _, entry := range n.get("defines").entries() {
		if entry.null() {
			s.hidden = append(s.hidden, entry.key)
		}
	}
}

// readFiles returns the text of the source files and their headers.
func (s *serial) readFiles(list *node, files *sources) (string, coverage) {
	for _, name := range list.scalars() {
		s.source.Files = append(s.source.Files, localName(name))
		s.source.Include = append(s.source.Include, filepath.Dir(localName(name)))
	}
	var folders []string
	for _, name := range slices.Concat(s.source.Include, filepath.SplitList(os.Getenv("CPATH"))) {
		folders = append(folders, files.path(name))
	}
	covered := coverage{folder: files.folder}
	var text string
	for _, name := range s.source.Files {
		tree, err := csource.ReadTree(files.path(name), folders)
		if err != nil {
			list.fail("%v", err)
		}
		refuseUTF16(list, tree)
		text += tree.Text() + "\n"
		covered.open = covered.open || tree.Computed
		for path := range tree.Files {
			covered.sources = append(covered.sources, path)
		}
	}
	covered.sources = append(covered.sources, reference.NamedFiles(files.folder, s.source.Options)...)
	covered.find = func() []string {
		return reference.NamedFiles(files.folder, []string{csource.LinesWithStrings(text + s.source.Call)})
	}
	if !covered.open {
		s.source.Digest = coverage{folder: files.folder, sources: covered.sources}.digest()
	}
	return text, covered
}

func refuseUTF16(at *node, tree *csource.Tree) {
	for path := range tree.Files {
		data, _ := os.ReadFile(path) // it has just been read
		if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
			at.fail("%s is in UTF-16, which C compilers do not read; save it as UTF-8", path)
		}
	}
}

// coverage is the files on which a reference's results may depend.
type coverage struct {
	folder          string
	sources, listed []string
	find            func() []string // the others, if there may be any
	open            bool            // a macro names a header, so some may be missing
}

// digest covers the files' contents and, as seen from the manifest, their names.
func (c coverage) digest() string {
	paths := slices.Concat(c.sources, c.listed)
	if c.find != nil {
		paths = append(paths, c.find()...)
	}
	var parts []string
	for _, path := range paths {
		name, err := filepath.Rel(c.folder, path)
		if err != nil {
			name = filepath.Base(path)
		}
		parts = append(parts, filepath.ToSlash(name)+" "+hashContents(path))
	}
	slices.Sort(parts)
	return digest(slices.Compact(parts))
}

// hashContents is [hashFile], except that the line endings of a text do not matter.
func hashContents(path string) string {
	text, err := textfile.Read(path, csource.MaxBytes)
	if err != nil || isDataFile(path) || strings.ContainsAny(text, "\x00\ufffd") {
		return hashFile(path)
	}
	return digest(text)
}

// matches returns the files that a list of names or patterns stands for.
func (s *sources) matches(list *node) []string {
	var paths []string
	for _, pattern := range list.scalars() {
		names := s.glob(pattern)
		if len(names) == 0 {
			list.fail("there is no file %s", s.path(pattern))
		}
		for _, name := range names {
			paths = append(paths, s.path(name))
		}
	}
	return paths
}

// glob returns the names, as seen from the manifest, that match a pattern.
func (s *sources) glob(pattern string) []string {
	folder := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(s.folder)
	paths, _ := filepath.Glob((&sources{folder: folder}).path(pattern)) // a bad pattern matches nothing
	for i, path := range paths {
		if name, err := filepath.Rel(s.folder, path); err == nil {
			paths[i] = name
		}
	}
	return paths
}
