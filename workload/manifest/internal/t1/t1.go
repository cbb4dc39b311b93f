// Package t1 turns a tuning file in the T1 format, as Kernel Tuner, KTT and BAT read it, into a [workload.Workload].
// The project's docs/t1.md says what each key does.
//
// The tools read one file in different ways. Only Kernel Tuner has ProblemSize, so a file with that key is read as
// it does, and any other as KTT does. BAT adds the names under BenchmarkConfig.
package t1

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

// Shared is what a T1 file has in common with a manifest.
type Shared struct {
	// Program reads a source and its headers, as some compiler options say to.
	Program func(path, options string, language backend.Language) (Program, error)

	// Tolerance returns the default for an output's type.
	Tolerance func(workload.Type, backend.Math) workload.Tolerance

	// HashFile returns the hash of a data file.
	HashFile func(path string) string
}

// Program is a source that has been read.
type Program struct {
	backend.Source
	All         string // its text and its headers'
	Fingerprint string
}

var ownKey = regexp.MustCompile(`"(KernelSpecification|ConfigurationSpace)"\s*:`)

// Is reports whether a text is meant as a T1 file. A manifest may be written in JSON too.
func Is(text string) bool { return ownKey.MatchString(text) }

// file is a T1 file that has been read.
type file struct {
	shared Shared
	path   string
	root   *node
	spec   *node // KernelSpecification

	kernelTuner bool                    // it is read as that tool does
	constants   map[string]python.Value // the names that are no parameters
	settings    []string                // those of them that are under BenchmarkConfig

	params     []*param
	paramIndex map[string]int
	conditions []*expression
	kernel     kernel
	geometry   geometry
	args       []*argument

	ignored []string // beyond the keys that nothing reads
}

// Load reads the text of a T1 file, and the source that it names.
func Load(path, text string, shared Shared) (w *workload.Workload, err error) {
	err = abort.Try(func() {
		f := &file{shared: shared, path: path, root: parseJSON(path, text)}
		f.read()
		w = f.workload()
	})
	return w, err
}

func (f *file) read() {
	f.spec = f.root.need("KernelSpecification")
	f.kernel.api = readAPI(f.spec.need("Language"))
	f.kernelTuner = f.spec.get("ProblemSize") != nil
	f.readConstants()
	f.readSpace(f.root.need("ConfigurationSpace"))
	f.readGeometry()
	f.readKernel()
	f.readArguments()
}

func (f *file) workload() *workload.Workload {
	search := f.readSearch()
	fingerprint := sync.OnceValue(f.fingerprint)
	return &workload.Workload{
		Name:        strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path)),
		Variants:    []workload.Variant{f.variant()},
		Describe:    f.describe,
		Allowed:     f.allowed,
		Broken:      f.broken,
		Search:      search,
		Notes:       f.notes(),
		Fingerprint: func(string, backend.API) string { return fingerprint() },
		Origin:      f.path,
	}
}

func (f *file) variant() workload.Variant {
	v := workload.Variant{
		Name:    "default",
		Dims:    f.geometry.dims,
		APIs:    []backend.API{f.kernel.api},
		LocalOf: func(c workload.Case, _ backend.API) backend.Dims { return f.localOf(f.configOf(c)) },
	}
	first := f.defaultConfig()
	v.Locals = []backend.Dims{f.localOf(first)}
	swept := f.isSmall()
	for i, p := range f.params {
		text := macroText(first[i])
		others := slices.DeleteFunc(slices.Clone(p.texts), func(other string) bool { return other == text })
		values := slices.Insert(others, 0, text)
		v.Params = append(v.Params, workload.Param{Name: p.name, Values: values, Swept: swept, Open: true})
	}
	return v
}

func (f *file) describe(c workload.Case, _ backend.Info) (job *workload.Job, err error) {
	err = abort.Try(func() { job = f.job(c) })
	return job, err
}

func (f *file) job(c workload.Case) *workload.Job {
	config := f.configOf(c)
	step := workload.Step{Kernel: f.kernelName(c), Geometry: f.geometryOf(config)}
	source := f.kernel.Source
	source.Defines = f.macros(c, step.Geometry)
	step.Source = &source
	job := &workload.Job{}
	for _, arg := range f.args {
		f.addArgument(job, &step, arg, c)
	}
	job.Steps = []workload.Step{step}
	job.Check = f.totalDifferences(job)
	return job
}

// descriptive keys say nothing about the work, so it is no news that they are ignored.
var descriptive = strings.Fields(`$schema BenchmarkName BenchmarkPath BenchmarksPath FormatVersion
	LoggingLevel TimeUnit OutputFormat`)

// notes names all that the file says to no effect.
func (f *file) notes() []string {
	f.root.get("General")
	var names []string
	for _, n := range f.root.unread() {
		if !slices.Contains(descriptive, n.key) {
			names = append(names, n.path)
		}
	}
	names = append(names, f.ignored...)
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: ignored: %s", f.path, strings.Join(names, ", "))}
}

// fingerprint covers what decides a row. The parameters' lists do so only through the sizes of the buffers.
func (f *file) fingerprint() string {
	parts := []any{f.spec.canonical(), f.root.get("BenchmarkConfig").canonical(), f.kernel.Fingerprint}
	for _, arg := range f.args {
		parts = append(parts, arg.count.fixed, arg.fill.identity(), arg.reference.identity())
	}
	return digest(parts...)
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}
