package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/ptx"
	"github.com/twinbench/twinbench/internal/program/cudart"
	"github.com/twinbench/twinbench/internal/program/trace"
	"github.com/twinbench/twinbench/internal/sim"
)

type siteKey struct {
	symbol string
	place  trace.Place
}

// site is the launches of a kernel at one line.
type site struct {
	*Entry
	symbol      string
	seen        map[findingKey]bool
	geometries  [][2]sim.Dim3 // that have been looked beyond
	sample      string        // what its first sample took
	lastFailure *launch
	remarks     []string // that are worth a note only if it has no mistake
}

// launch is one that the program asked for.
type launch struct {
	*cudart.Launch
	*inspector
	site *site

	rewritten []*sim.Allocation // in which several threads stored one value
	sampled   bool
}

// launchOf finds a launch's site, and makes it the last user of its memory.
func (i *inspector) launchOf(asked *cudart.Launch) *launch {
	key := siteKey{symbol: asked.Symbol}
	if place := i.source.Locate(asked.Call.Stack); place != nil {
		key.place = *place
	}
	s := i.sites[key]
	if s == nil {
		e := &Entry{Kernel: kernelName(asked.Symbol), Geometry: geometryOf(asked.Grid, asked.Block)}
		e.Subject = e.Kernel + ", launched" + i.source.at(asked.Call.Stack)
		s = &site{Entry: e, symbol: asked.Symbol, seen: map[findingKey]bool{}}
		i.sites[key], i.order = s, append(i.order, s)
		i.report.Entries = append(i.report.Entries, e)
	}
	l := &launch{Launch: asked, inspector: i, site: s}
	for _, pointer := range asked.Pointers {
		if h := i.historyOf(pointer.In.Allocation); h.user != l {
			h.opener, h.earlier, h.user = cmp.Or(h.opener, l), h.user, l
		}
	}
	return l
}

// longestName is the longest kernel's name that keeps its template arguments.
const longestName = 60

func kernelName(symbol string) string {
	name, err := demangle.ToString(ptx.WithoutUnit(symbol), demangle.NoParams)
	name = strings.ReplaceAll(name, "(anonymous namespace)::", "")
	if err != nil || len(name) > longestName {
		return trace.PlainName(symbol)
	}
	return name
}

// geometryOf leaves out the last axes, where they have one thread.
func geometryOf(grid, block sim.Dim3) backend.Geometry {
	axes := len(grid)
	for axes > 1 && grid[axes-1] == 1 && block[axes-1] == 1 {
		axes--
	}
	g := backend.Geometry{Global: make(backend.Dims, axes), Local: slices.Clone(block[:axes])}
	for axis := range axes {
		g.Global[axis] = grid[axis] * block[axis]
	}
	return g
}

func product(d sim.Dim3) int64 { return backend.Dims(d[:]).Product() }

func (l *launch) threads() int64 { return product(l.Grid) * product(l.Block) }

func (l *launch) isLinear() bool { return l.threads() == l.Grid[0]*l.Block[0] }

// launch is the [cudart.Launcher].
func (i *inspector) launch(_ context.Context, asked *cudart.Launch) error {
	l := i.launchOf(asked)
	defer i.clock.during(l.site.Kernel)()
	if i.spent > i.limit/wrongShare && i.report.Failed() {
		return stop("it is too long to run on after its mistake")
	}
	l.site.Launches++
	i.overwrite = nil
	if i.spent >= i.limit && l.site.Sampled >= mostSamples {
		return l.skip()
	}
	i.skipped = 0
	beyond := l.lookBeyond()
	whole := l.Launch.Launch
	whole.Measure = beyond != nil || l.mayMendShortfall()
	err := l.run(whole)
	l.judge()
	l.compareExtents(beyond)
	if l.Partial {
		l.forgetValues()
	}
	return err
}
