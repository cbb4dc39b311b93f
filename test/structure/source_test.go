// Package structure holds the tests of the source itself: which way imports point, and how statements read.
package structure

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

const module = "github.com/twinbench/twinbench"

// sourceFile is a Go file that is not a test.
type sourceFile struct {
	folder string // from the module's root
	syntax *ast.File
}

// parseModule parses the module's files for every system, whatever their build constraints.
func parseModule(t *testing.T) (*token.FileSet, []sourceFile) {
	t.Helper()
	root := os.DirFS("../..")
	positions := token.NewFileSet()
	var files []sourceFile
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !holdsSource(root, name):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		syntax, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
		files = append(files, sourceFile{folder: path.Dir(name), syntax: syntax})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(files) == 0 {
		t.Fatal("no source was found")
	}
	return positions, files
}

// holdsSource reports whether the go command counts a folder as part of the module.
func holdsSource(root fs.FS, folder string) bool {
	if folder == "." {
		return true
	}
	name := path.Base(folder)
	if folder == "dist" || name == "testdata" || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") {
		return false
	}
	_, err := fs.Stat(root, path.Join(folder, "go.mod"))
	return err != nil
}
