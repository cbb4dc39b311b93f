package builtin

import (
	"fmt"
	"math"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/workload"
)

// window says which samples of an output trace take part of an input trace, and from how far along it.
type window struct{ start, count, shift int64 }

// windowReach bounds how far from a trace's ends a window starts and ends, and so its shift.
func windowReach(samples int64) int64 { return max(1, samples/10) }

func randomWindow(s random.Stream, samples, i int64) window {
	reach := windowReach(samples)
	start := s.Below(3*i, reach)
	end := samples - s.Below(3*i+1, reach)
	shift := s.Below(3*i+2, start+samples-end+1) - start
	return window{start: start, count: end - start, shift: shift}
}

func moveout() *workload.Workload {
	items := param("ITEMS", 32, 16, 8)
	stage := withCPUForm(param("STAGE", 8, 4, 5, 6))
	return define(workload.Workload{
		Name:    "moveout",
		Summary: "seismic moveout and stack",
		Axes:    []string{"samples", "traces_in", "traces_out"},
		Sizes:   sizes("100x50x40,1024x256x128", "100x50x40,4096x256x256", "100x50x40,4096x1024x1024"),
		Drawing: "moveout",
		Variants: []workload.Variant{
			{Name: naive, Locals: locals(256, 128, 512)},
			{Name: tuned, Locals: locals(512, 256), Params: params(items, stage)},
		},
	}, moveoutJob)
}

func moveoutJob(t task) (*workload.Job, error) {
	samples, in, out := t.Size[0], t.Size[1], t.Size[2]
	if samples > math.MaxInt32 {
		return nil, fmt.Errorf("%w: windows are int32, so a trace cannot have %d samples",
			workload.ErrUnsupported, samples)
	}
	size := t.index(product(samples, in), product(samples, out), product(in, out))
	step := t.launch("moveout", backend.Dims{product(samples, out)},
		append(size, "prestack", "start", "count", "shift", "stack", "power")...)
	switch {
	case takesCPUForm(t.Case):
		step.Geometry.Global = backend.Dims{product(backend.CeilDiv(samples, t.Params.Int("ITEMS")), out)}
	case t.Variant == tuned:
		global, err := tileMoveout(t)
		if err != nil {
			return nil, err
		}
		step.Geometry.Global = global
		step.Args = step.Args[1:] // the samples are a macro, which makes the stride between traces a constant
	}
	// The mean window is shorter than the trace by the mean of two draws.
	terms := float64(samples-windowReach(samples)+1) * float64(in) * float64(out)
	words := float64(in)*float64(samples) + 3*float64(out)*float64(in) + 2*float64(out)*float64(samples)
	return &workload.Job{
		Buffers: moveoutBuffers(t),
		Steps:   []workload.Step{step},
		Bytes:   4 * words,
		Flops:   3 * terms,
	}, nil
}

func moveoutBuffers(t task) []workload.Buffer {
	samples, in, out := t.Size[0], t.Size[1], t.Size[2]
	values := t.random("prestack")
	draws := t.random("windows")
	prestack := func(i int64) float32 { return 1000 * values.Float32(i) }
	at := func(i int64) window { return randomWindow(draws, samples, i) }
	stacked := sync.OnceValues(func() (stack, power []float32) { return stackTraces(samples, in, out, prestack, at) })
	return []workload.Buffer{
		workload.Input("prestack", product(in, samples), prestack),
		workload.Input("start", product(out, in), func(i int64) int32 { return int32(at(i).start) }),
		workload.Input("count", product(out, in), func(i int64) int32 { return int32(at(i).count) }),
		workload.Input("shift", product(out, in), func(i int64) int32 { return int32(at(i).shift) }),
		workload.Output("stack", product(out, samples), sumTolerance(in), func(i int64) float32 {
			stack, _ := stacked()
			return stack[i]
		}),
		workload.Output("power", product(out, samples), sumTolerance(in), func(i int64) float32 {
			_, power := stacked()
			return power[i]
		}),
	}
}

// tileMoveout fits the tuned kernel to the registers and local memory, and returns its global size.
func tileMoveout(t task) (backend.Dims, error) {
	samples, in, out := t.Size[0], t.Size[1], t.Size[2]
	local := t.Local.At(0)
	items := t.Params.Int("ITEMS")
	if local%32 != 0 {
		return nil, t.refuseLocal("a local size that is a multiple of 32")
	}
	// A work-item's items are in runs of up to 16 from each of its traces: for as many sums, a shorter
	// tile has less to stage. A multiprocessor's registers hold the sums of about so many samples.
	const run, held = 16, 16384
	traces := max(1, min(items, held/local)/run)
	own := min(items, run, backend.CeilDiv(samples, 32))
	tile, teams, reach := 32*own, local/32, windowReach(samples)

	// Both APIs get the 48 KiB that OpenCL has on NVIDIA's cards. It holds a tile of zeros, some padding, and
	// for each staged trace two words of each window. A halo of whole cache lines makes the loads aligned.
	room := min(t.device.LocalMemBytes, 48<<10)/4 - tile - 32 - 6*teams
	windows := 2 * teams * traces
	halo := max(0, min(backend.CeilDiv(reach, 32), (room-windows-tile)/64)) * 32
	span := tile + 2*halo
	// A work-item has registers for 24 samples on their way to local memory.
	staged := max(1, min(t.Params.Int("STAGE"), in, room/(span+windows), 24*local/min(span, samples)))

	t.macro("SAMPLES", samples)
	t.macro("REACH", reach)
	t.macro("OWN", own)
	t.macro("TRACES", traces)
	t.macro("HALO", halo)
	t.macro("STAGED", staged)
	t.macro("BLOCKS", max(1, held/(items*local)))
	if samples%4 == 0 {
		t.macro("VECTOR", "float4")
	} else {
		t.macro("VECTOR", "float")
	}
	return t.groups(product(backend.CeilDiv(samples, tile), backend.CeilDiv(out, teams*traces))), nil
}

// stackTraces is the reference, summed in float64.
func stackTraces(
	samples, in, out int64, prestack func(int64) float32, at func(int64) window,
) (stack, power []float32) {
	traces := make([]float32, in*samples)
	parallel.Each(in*samples, 1<<16, func(i int64) { traces[i] = prestack(i) })
	stack = make([]float32, out*samples)
	power = make([]float32, out*samples)
	parallel.Each(out, 1, func(j int64) {
		sums := make([]struct{ values, squares float64 }, samples)
		for x := range in {
			w := at(j*in + x)
			from := traces[x*samples+w.start+w.shift:][:w.count]
			to := sums[w.start:][:len(from)]
			for r, v := range from {
				to[r].values += float64(v)
				to[r].squares += float64(v) * float64(v)
			}
		}
		for r, sum := range sums {
			stack[j*samples+int64(r)] = float32(sum.values)
			power[j*samples+int64(r)] = float32(sum.squares)
		}
	})
	return stack, power
}
