package builtin

import (
	"sync/atomic"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/workload"
)

func reduce() *workload.Workload {
	return define(workload.Workload{
		Name:    "reduce",
		Summary: "a sum, with local memory and barriers",
		Axes:    []string{"n"},
		Sizes:   streamSizes,
		Variants: []workload.Variant{
			{Name: naive, Locals: locals(256, 128, 512)},
			{Name: tuned, Locals: locals(512, 256, 1024), Params: params(param("ITEMS", 8, 4, 16, 32))},
		},
	}, reduceJob)
}

// reduceJob sums odd whole numbers of either sign. Every partial sum is then
// exact in any order, and a single term dropped or counted twice changes the total.
func reduceJob(t task) (*workload.Job, error) {
	n := t.Size[0]
	values := t.random("in")
	term := func(i int64) int64 { return 2*values.Below(i, 32) - 31 }
	job := &workload.Job{
		Buffers: []workload.Buffer{
			workload.Input("in", n, func(i int64) float32 { return float32(term(i)) }),
			workload.Output("sum", 1, workload.Tolerance{}, func(int64) float32 { return float32(sumOf(n, term)) }),
		},
		Bytes: 4 * float64(n),
		Flops: float64(n),
	}
	addPasses(job, t)
	return job, nil
}

// addPasses adds the steps. Each leaves one number for each group, in two scratch buffers by turns, until one is left.
func addPasses(job *workload.Job, t task) {
	local := t.Local.At(0)
	perGroup := product(local, 2)
	if t.Variant == tuned {
		perGroup = product(local, 4, t.Params.Int("ITEMS"))
	}
	partials := workload.Arg{LocalBytes: product(4, local)}
	scratch := []string{"even", "odd"}
	from, left := "in", t.Size[0]
	for pass := 0; from != "sum"; pass++ {
		groups := backend.CeilDiv(left, perGroup)
		to := scratch[pass%len(scratch)]
		if groups == 1 {
			to = "sum"
		} else if pass < len(scratch) {
			buffer := workload.Buffer{Name: to, Type: workload.TypeOf[float32](), Count: groups, Role: workload.Scratch}
			job.Buffers = append(job.Buffers, buffer)
		}
		job.Steps = append(job.Steps, t.launch("reduce", t.groups(groups), left, from, to, partials))
		from, left = to, groups
	}
}

func sumOf(n int64, term func(int64) int64) int64 {
	const grain = 1 << 16
	var total atomic.Int64
	parallel.Each(backend.CeilDiv(n, grain), 1, func(piece int64) {
		var sum int64
		for i := piece * grain; i < min(n, (piece+1)*grain); i++ {
			sum += term(i)
		}
		total.Add(sum)
	})
	return total.Load()
}
