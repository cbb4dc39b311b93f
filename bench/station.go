package bench

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/harness"
	"github.com/twinbench/twinbench/results"
)

const (
	compileLimit = 10 * time.Minute
	keptPrograms = 64 // on each device; more than the steps of any trials measured together
)

// station is an open device and what the engine keeps on it.
type station struct {
	backend.Device
	info     backend.Info
	harness  *harness.Harness
	programs []*compiled      // least recently used first
	buffers  map[string]*held // by key
	flush    backend.Buffer   // written to empty the cache; nil until needed
	clock    *clock           // nil until a case is timed
}

// compiled is a program, or the reason that there is none.
type compiled struct {
	key     string
	program backend.Program
	err     error
	took    time.Duration
}

func (e *engine) station(info backend.Info) (*station, error) {
	if s := e.stations[info.ID]; s != nil {
		return s, nil
	}
	i := slices.IndexFunc(backends, func(b backend.Backend) bool { return b.API() == info.API })
	if i < 0 {
		return nil, fmt.Errorf("unknown backend %q", info.API)
	}
	// These errors are not wrapped: no case is to blame for them.
	device, err := backends[i].Open(info.Index)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %s", info.ID, err.Error())
	}
	s := &station{Device: device, info: info, buffers: map[string]*held{}}
	if s.harness, err = harness.New(device); err != nil {
		return nil, fmt.Errorf("%s cannot run twinbench's own kernels: %s", info.ID, err.Error())
	}
	e.stations[info.ID] = s
	return s, nil
}

func (s *station) close() {
	for _, c := range s.programs {
		c.free()
	}
	if s.flush != nil {
		s.flush.Free()
	}
	s.harness.Free()
	_ = s.Close() // nothing is left that could be saved
}

func (c *compiled) free() {
	if c.program != nil {
		c.program.Free()
	}
}

// program compiles a source, unless the same text and options were compiled lately.
func (s *station) program(source backend.Source) *compiled {
	key := digest(source.Expanded(), strings.Join(source.Options, "\n"), strings.Join(source.Kernels, "\n"), string(source.Math))
	var c *compiled
	if i := slices.IndexFunc(s.programs, func(c *compiled) bool { return c.key == key }); i >= 0 {
		c = s.programs[i]
		s.programs = slices.Delete(s.programs, i, i+1)
	} else {
		start := time.Now()
		c = &compiled{key: key}
		c.program, c.err = s.Compile(source)
		c.took = time.Since(start)
	}
	if s.programs = append(s.programs, c); len(s.programs) > keptPrograms {
		s.programs[0].free()
		s.programs = slices.Delete(s.programs, 0, 1)
	}
	return c
}

// compile finds the kernel of each step.
func (r *run) compile() (err error) {
	r.doing("compiling", compileLimit)
	kernels := map[*backend.Source][]string{}
	for _, s := range r.job.Steps {
		if s.Transfer == nil && !slices.Contains(kernels[s.Source], s.Kernel) {
			kernels[s.Source] = append(kernels[s.Source], s.Kernel)
		}
	}
	var took time.Duration
	programs := map[*backend.Source]backend.Program{}
	r.kernels = make([]backend.Kernel, len(r.job.Steps))
	for i, s := range r.job.Steps {
		if s.Transfer != nil {
			continue
		}
		if programs[s.Source] == nil {
			source := *s.Source
			source.Kernels, source.Math = kernels[s.Source], r.Case.Math
			c := r.station.program(source)
			if c.err != nil {
				return c.err
			}
			if log := c.program.Log(); strings.Contains(log, "warning") {
				r.engine.notify(fmt.Sprintf("%s compiles with warnings on %s:\n%s", r.workload.Name, r.Device.ID, log))
			}
			programs[s.Source], took = c.program, took+c.took
			r.row().CompileMS = results.Of(milliseconds(took))
		}
		if r.kernels[i], err = programs[s.Source].Kernel(s.Kernel); err != nil {
			return err
		}
	}
	return nil
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
