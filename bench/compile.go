package bench

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/results"
)

const (
	compileBatch = 64 // the cases that are compiled ahead at once
	compileLimit = 10 * time.Minute
	keptPrograms = 4 * compileBatch // on each device; more than any trials measured together have
)

var firstWarning = regexp.MustCompile(`(?m)^.*\bwarning\b.*$`)

// compiled is a program, or the reason that there is none.
type compiled struct {
	key     string
	station *station
	source  backend.Source

	done    bool
	program backend.Program
	report  backend.Report
	err     error
	took    time.Duration
}

// symbol is a variable in a program, and the buffer that it takes.
type symbol struct {
	buffer string
	memory backend.Buffer
}

func (c *compiled) build() {
	if c.done {
		return
	}
	start := time.Now()
	c.program, c.err = c.station.Compile(c.source)
	if c.done, c.took = true, time.Since(start); c.err == nil {
		c.report = c.program.Report()
	}
}

func (c *compiled) free() {
	if c.program != nil {
		c.program.Free()
	}
}

// program returns the entry for a source, which is already built if the same text and options were compiled lately.
func (s *station) program(source backend.Source) *compiled {
	key := digest(fmt.Sprintf("%#v", source))
	c := &compiled{key: key, station: s, source: source}
	if i := slices.IndexFunc(s.programs, func(c *compiled) bool { return c.key == key }); i >= 0 {
		c = s.programs[i]
		s.programs = slices.Delete(s.programs, i, i+1)
	}
	if s.programs = append(s.programs, c); len(s.programs) > keptPrograms {
		s.programs[0].free()
		s.programs = slices.Delete(s.programs, 0, 1)
	}
	return c
}

// programs returns the program of each step; nil for a transfer.
func (r *run) programs() []*compiled {
	kernels := map[*backend.Source][]string{}
	for _, s := range r.job.Steps {
		if s.Transfer == nil && !slices.Contains(kernels[s.Source], s.Kernel) {
			kernels[s.Source] = append(kernels[s.Source], s.Kernel)
		}
	}
	bySource, programs := map[*backend.Source]*compiled{}, make([]*compiled, len(r.job.Steps))
	for i, s := range r.job.Steps {
		if s.Transfer == nil && bySource[s.Source] == nil {
			source := *s.Source
			source.Kernels, source.Math = kernels[s.Source], r.Case.Math
			source.LineInfo, source.CacheDir = r.engine.settings.Checker, r.engine.settings.KernelCache
			source.Verbose = r.engine.settings.Inspect
			bySource[s.Source] = r.station.program(source)
		}
		programs[i] = bySource[s.Source]
	}
	return programs
}

// compile finds the kernel of each step, and holds its arguments against its signature.
func (r *run) compile() (err error) {
	r.doing("compiling", compileLimit)
	var seen []*compiled
	r.kernels = make([]backend.Kernel, len(r.job.Steps))
	for i, c := range r.programs() {
		if c == nil {
			continue
		}
		if !slices.Contains(seen, c) {
			seen = append(seen, c)
			if err := r.use(c); err != nil {
				return err
			}
		}
		step := &r.job.Steps[i]
		if r.kernels[i], err = c.program.Kernel(step.Kernel); err != nil {
			return err
		}
		if c.source.Verbose && !slices.ContainsFunc(r.Kernels, func(k KernelFacts) bool { return k.Name == step.Kernel }) {
			var localBytes int64
			for _, arg := range step.Args {
				localBytes += arg.LocalBytes
			}
			r.Kernels = append(r.Kernels, KernelFacts{step.Kernel, step.Geometry, c.report, r.kernels[i].Resources(step.Geometry.Local.Product(), localBytes)})
		}
		if c.source.Signatures {
			if err := r.fitArguments(step, r.kernels[i].Params()); err != nil {
				return err
			}
		}
	}
	return nil
}

// use builds one of the run's programs, notes that in its row, and finds its symbols.
func (r *run) use(c *compiled) error {
	if c.build(); c.err != nil {
		return c.err
	}
	if warning := firstWarning.FindString(c.report.Log); warning != "" {
		r.Warning = cmp.Or(r.Warning, warning)
		r.engine.notify(fmt.Sprintf("%s compiles with warnings on %s:\n%s", r.workload.Name, r.Device.ID, c.report.Log))
	}
	row := r.row()
	row.CompileMS, row.Compiler = results.Of(row.CompileMS.Value+milliseconds(c.took)), c.report.Compiler
	for _, b := range r.job.Buffers {
		if !slices.Contains(c.source.Symbols, b.Symbol) {
			continue
		}
		whole, err := c.program.Symbol(b.Symbol)
		if err != nil {
			return err
		}
		memory, err := whole.Slice(0, b.Bytes())
		if err != nil {
			return fmt.Errorf("%s: %s has %d bytes, and the symbol %s holds only %d", r.Origin, b.Name, b.Bytes(), b.Symbol, whole.Bytes())
		}
		r.symbols = append(r.symbols, symbol{b.Name, memory})
	}
	return nil
}

// compileAhead builds the programs of runs on all cores.
func (e *engine) compileAhead(runs []*run) (err error) {
	var pending []*compiled
	for _, r := range runs {
		r.doing("compiling", compileLimit)
		if r.job, err = r.describe(r.Case); err != nil {
			continue // measuring it will say why
		}
		if r.station, err = e.station(r.Device); err != nil {
			return err
		}
		for _, c := range r.programs() {
			if c != nil && !c.done && !slices.Contains(pending, c) {
				pending = append(pending, c)
			}
		}
		if len(pending) > keptPrograms/2 {
			break
		}
	}
	if e.compilers != nil && len(pending) > 1 && !e.settings.Checker { // a checker would follow every process
		defer nvrtc.Delegate(e.compilers.compile)()
	}
	parallel.Each(int64(len(pending)), 1, func(i int64) { pending[i].build() })
	return nil
}
