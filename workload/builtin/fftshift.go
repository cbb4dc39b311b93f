package builtin

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

func fftshift() *workload.Workload {
	return define(workload.Workload{
		Name: "fftshift", Summary: "swap the quadrants of two complex grids", Axes: []string{"rows", "cols"},
		Sizes:   sizes("1023x1025,1024x1024", "2047x2049,2048x2048", "8191x8193,8192x8192"),
		Drawing: "fftshift",
		Variants: []workload.Variant{
			{Name: naive, Locals: locals(256, 128, 512)},
			{Name: tuned, Locals: locals(512, 256, 128), Params: []workload.Param{param("ITEMS", 1, 2, 4, 8)}},
		},
	}, fftshiftJob)
}

func fftshiftJob(t task) (*workload.Job, error) {
	rows, cols, n := t.Size[0], t.Size[1], t.Size.Product()
	global := t.share(n)
	if t.Variant == naive {
		global = t.groups(32 * t.device.ComputeUnits)
	}
	job := &workload.Job{
		Steps: []workload.Step{t.launch("fftshift", global, rows, cols, "in1", "in2", "out1", "out2")},
		Bytes: 32 * float64(n),
	}
	complex64 := workload.Vector(workload.Float, 2)
	for _, grid := range []string{"1", "2"} {
		values := t.random("in" + grid)
		job.Buffers = append(job.Buffers,
			workload.Buffer{Name: "in" + grid, Type: complex64, Count: n, Role: workload.In, Fill: workload.Generate(2, values.Float32)},
			workload.Buffer{Name: "out" + grid, Type: complex64, Count: n, Role: workload.Out, Expect: func(c *workload.Chunk) error {
				out := backend.Values[float32](c.Data)
				for r, col := c.First%rows, c.First/rows; len(out) > 0; out = out[2:] {
					from := unshift(r, rows) + unshift(col, cols)*rows
					out[0], out[1] = values.Float32(2*from), values.Float32(2*from+1)
					if r++; r == rows {
						r, col = 0, col+1
					}
				}
				return nil
			}})
	}
	return job, nil
}

// unshift returns the index that a shift by ceil(side/2) takes to i.
func unshift(i, side int64) int64 {
	if i -= backend.CeilDiv(side, 2); i < 0 {
		return i + side
	}
	return i
}
