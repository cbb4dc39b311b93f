package load

import (
	"fmt"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/kit/progress"
	"github.com/twinbench/twinbench/workload"
)

// Build is how a job's programs were compiled.
type Build struct {
	Compiler string        // empty if nothing was compiled
	Took     time.Duration // in the compiler, now or earlier
	Logs     []string      // what the compiler said of each program
	Kernels  []KernelFacts // under [Options.Inspect]
}

// KernelFacts is how a kernel was built and launched. It converts to bench.KernelFacts.
type KernelFacts struct {
	Name     string
	Geometry backend.Geometry
	backend.Report
	backend.Resources
}

// symbol is a variable in a program, and the buffer that it takes.
type symbol struct {
	buffer string
	memory backend.Buffer
}

// Compile finds the kernel of each step, and holds its arguments against its signature.
// After an error, the build covers the programs before it.
func (j *Job) Compile() (Build, error) {
	j.Announce.Doing("compiling", progress.CompileLimit)
	j.kernels = make([]backend.Kernel, len(j.Description.Steps))
	var build Build
	seen := map[*program]bool{}
	for i, p := range j.programs() {
		if p == nil {
			continue
		}
		if !seen[p] {
			seen[p] = true
			if err := j.use(p, &build); err != nil {
				return build, err
			}
		}
		step := &j.Description.Steps[i]
		kernel, err := p.compiled.Kernel(step.Kernel)
		if err != nil {
			return build, err
		}
		j.kernels[i] = kernel
		if j.options.Inspect {
			build.inspect(step, kernel, p.report)
		}
		if p.source.Signatures {
			if err := j.fitStep(step, kernel); err != nil {
				return build, err
			}
		}
	}
	return build, nil
}

// use compiles one of the job's programs, adds it to the build, and finds its symbols.
func (j *Job) use(p *program, build *Build) error {
	p.compile(nil)
	if p.err != nil {
		return p.err
	}
	build.Compiler = p.report.Compiler
	build.Took += p.took
	build.Logs = append(build.Logs, p.report.Log)
	for _, b := range j.Description.Buffers {
		if !slices.Contains(p.source.Symbols, b.Symbol) {
			continue
		}
		whole, err := p.compiled.Symbol(b.Symbol)
		if err != nil {
			return err
		}
		memory, err := whole.Slice(0, b.Bytes())
		if err != nil {
			return fmt.Errorf("%s: %s has %d bytes, and the symbol %s holds only %d",
				j.Trial.Origin(), b.Name, b.Bytes(), b.Symbol, whole.Bytes())
		}
		j.symbols = append(j.symbols, symbol{buffer: b.Name, memory: memory})
	}
	return nil
}

// inspect adds the facts about a kernel's first launch.
func (b *Build) inspect(step *workload.Step, kernel backend.Kernel, report backend.Report) {
	if slices.ContainsFunc(b.Kernels, func(k KernelFacts) bool { return k.Name == step.Kernel }) {
		return
	}
	var localBytes int64
	for _, arg := range step.Args {
		localBytes += arg.LocalBytes
	}
	b.Kernels = append(b.Kernels, KernelFacts{
		Name: step.Kernel, Geometry: step.Geometry, Report: report,
		Resources: kernel.Resources(step.Geometry.Local.Product(), localBytes),
	})
}
