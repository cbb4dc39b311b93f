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

func newSources(folder string) *sources {
	return &sources{folder: folder, read: map[string]*source{}}
}

// source is a kernel file, ready for its language's compilers.
type source struct {
	backend.Source
	all         string // its text and its headers'
	digest      string // of all
	fingerprint string
}

// path returns a file's name as seen from the working directory.
func (s *sources) path(name string) string {
	name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.folder, name)
}

// source returns the file that a node names, with its headers looked for in the include folders.
func (s *sources) source(at *node, language backend.Language, include []string) *source {
	path := s.path(at.scalar())
	key := fmt.Sprintf("%v %q %q", language, path, include)
	if known := s.read[key]; known != nil {
		return known
	}
	folders := []string{filepath.Dir(path)}
	for _, name := range include {
		folder := s.path(name)
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			at.fail("the include folder %s does not exist", folder)
		}
		folders = append(folders, folder)
	}
	src, err := readSource(path, folders, language)
	if err != nil {
		at.fail("%v", err)
	}
	s.read[key] = src
	return src
}

func readSource(path string, folders []string, language backend.Language) (*source, error) {
	tree, err := csource.ReadTree(path, folders)
	if err != nil {
		return nil, err
	}
	all := tree.Text()
	src := &source{
		Source:      backend.Source{Name: path, Text: tree.Files[path], Include: folders, Signatures: true},
		all:         all,
		digest:      digest(all),
		fingerprint: treeFingerprint(tree),
	}
	if language.InlineHeaders {
		src.Text, err = tree.Flatten()
		if err != nil {
			return nil, err
		}
		if !tree.Computed {
			src.Include = nil
		}
	}
	// Caches go by the text, so it must change with the headers, or every time if they cannot all be known.
	src.Text += "\n// " + src.digest
	if tree.Computed {
		src.Text += rand.Text()
	}
	return src, nil
}
