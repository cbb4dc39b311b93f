package manifest

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload/manifest/internal/reference"
)

// sources reads the files that a manifest names, each once.
type sources struct {
	folder string // the manifest's
	read   map[string]*source
	hashes sync.Map // a func() string for each data file
	runner reference.Runner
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
	name = localName(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.folder, name)
}

// localName spells a file's name as this system does.
func localName(name string) string { return filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")) }

// hashOnce is [hashFile] for a file that many cases ask about.
func (s *sources) hashOnce(path string) string {
	once, _ := s.hashes.LoadOrStore(path, sync.OnceValue(func() string { return hashFile(path) }))
	return once.(func() string)()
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
