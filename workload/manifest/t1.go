package manifest

import (
	"path/filepath"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/t1"
)

// loadT1 reads a T1 file, whose sources, options and default tolerances are as a manifest's.
func loadT1(path, text string) (*workload.Workload, error) {
	files := newSources(filepath.Dir(path))
	return t1.Load(path, text, t1.Shared{
		Program: files.program,
		Tolerance: func(t workload.Type, math backend.Math) workload.Tolerance {
			return scope{c: workload.Case{Math: math}}.tolerance(new(argument), t)
		},
		HashFile: hashFile,
	})
}

// program reads a source as a line of compiler options says to. Its errors have no place in a file.
func (s *sources) program(path, options string, language backend.Language) (p t1.Program, err error) {
	relative, err := filepath.Rel(s.folder, path)
	if err != nil {
		relative, _ = filepath.Abs(path) // the file was found, so there is a working directory
	}
	err = abort.Try(func() {
		var compiled step
		include := compiled.readOptions(&node{text: options})
		source := s.source(&node{text: relative}, language, include)
		p = t1.Program{Source: source.Source, All: source.all, Fingerprint: source.fingerprint}
		p.Options = compiled.options
		for _, d := range compiled.defines {
			p.Defines = append(p.Defines, backend.Define{Name: d.name, Value: d.value.text})
		}
	})
	return p, err
}
