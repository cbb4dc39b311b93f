package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twinbench/twinbench/internal/sim"
)

// benchmark runs a built-in kernel with all checks, and reports how many million inner iterations it does in a second.
func benchmark(b *testing.B, name string, iterations int64, prepare func(m *bench) sim.Launch) {
	m := newBench(b, compileFile(b, "../../kernels/cuda/"+name+".cu", "-Dreal=float"))
	launch := prepare(m)
	b.ReportAllocs()
	for b.Loop() {
		if result := m.run(b, name, launch); result.Findings != nil {
			b.Fatal(describe(result))
		}
	}
	b.ReportMetric(float64(iterations)*float64(b.N)/b.Elapsed().Seconds()/1e6, "Miterations/s")
}

func (b *bench) ones(n int64) *sim.Allocation {
	return b.filled("ones", slices.Repeat([]float32{1}, int(n)))
}

func BenchmarkSgemm(b *testing.B) {
	const n, k = 256, 256
	for _, rows := range []int64{128, 1280} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			benchmark(b, "sgemm", rows*n*k, func(m *bench) sim.Launch {
				all := args(rows, int64(n), int64(k), m.ones(rows*k), m.ones(k*n), must(m.Alloc("c", 4*rows*n)))
				return sim.Launch{Grid: sim.Dim3{n / 16, rows / 16}, Block: sim.Dim3{16, 16}, Args: all}
			})
		})
	}
}

func BenchmarkMoveout(b *testing.B) {
	const samples, in = 1024, 128
	for _, out := range []int64{32, 320} {
		b.Run(fmt.Sprint(out), func(b *testing.B) {
			benchmark(b, "moveout", samples*in*out, func(m *bench) sim.Launch {
				each := func(value int32) *sim.Allocation {
					return m.filled("window", slices.Repeat([]int32{value}, int(in*out)))
				}
				all := args(int64(samples), int64(in), out, m.ones(samples*in), each(10), each(samples-50), each(20),
					must(m.Alloc("stack", 4*samples*out)), must(m.Alloc("power", 4*samples*out)))
				return sim.Launch{Grid: sim.Dim3{samples * out / 256}, Block: sim.Dim3{256}, Args: all}
			})
		})
	}
}

// BenchmarkReduce is mostly barriers and shared memory.
func BenchmarkReduce(b *testing.B) {
	const n = 1 << 20
	benchmark(b, "reduce", n, func(m *bench) sim.Launch {
		all := args(int64(n), m.ones(n), must(m.Alloc("out", 4*n/256)))
		return sim.Launch{Grid: sim.Dim3{n / 512}, Block: sim.Dim3{256}, Shared: 1024, Args: all}
	})
}

// BenchmarkCopy is mostly shadow memory.
func BenchmarkCopy(b *testing.B) {
	const n = 1 << 22
	benchmark(b, "copy", n, func(m *bench) sim.Launch {
		return sim.Launch{Grid: sim.Dim3{n / 256}, Block: sim.Dim3{256}, Args: args(int64(n), must(m.Alloc("out", 4*n)), m.ones(n))}
	})
}
