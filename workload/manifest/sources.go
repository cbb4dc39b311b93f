package manifest

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/csource"
)

// sources reads the files that a manifest names, each once.
type sources struct {
	folder string // the manifest's
	read   map[string]*source
}

// source is a kernel file, ready for its API's compiler.
type source struct {
	backend.Source
	all    string // its text and its headers'
	digest string
}

// path returns a file's name as seen from the working directory.
func (s *sources) path(name string) string {
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.folder, name)
}

func (s *sources) source(at *node, api backend.API, include []string) *source {
	path := s.path(at.scalar())
	key := fmt.Sprintf("%s %q %q", api, path, include)
	if s.read[key] != nil {
		return s.read[key]
	}
	folders := []string{filepath.Dir(path)}
	for _, name := range include {
		if info, err := os.Stat(s.path(name)); err != nil || !info.IsDir() {
			at.fail("the include folder %s does not exist", s.path(name))
		}
		folders = append(folders, s.path(name))
	}
	tree, err := csource.ReadTree(path, folders)
	if err != nil {
		at.fail("%v", err)
	}
	src := &source{Source: backend.Source{Name: path, Text: tree.Files[path], Include: folders, Signatures: true}, all: tree.Text()}
	src.digest = digest(src.all)
	// OpenCL's options are one string, in which drivers split folders' names in their own ways.
	if api == backend.OpenCL {
		if src.Text, err = tree.Flatten(); err != nil {
			at.fail("%v", err)
		} else if !tree.Computed {
			src.Include = nil
		}
	}
	// Caches go by the text, so it must change with the headers, or every time if they cannot all be known.
	if src.Text += "\n// " + src.digest; tree.Computed {
		src.Text += rand.Text()
	}
	if s.read == nil {
		s.read = map[string]*source{}
	}
	s.read[key] = src
	return src
}
