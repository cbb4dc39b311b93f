package hardware

import (
	"syscall"
	"testing"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/workload/builtin"
)

// BenchmarkCheckers launches naive kernels once under each checker, with races on. It reports the worker's
// CPU seconds beyond those at size 1, and the peak memory of any worker so far: run one line at a time for that.
func BenchmarkCheckers(b *testing.B) {
	oclgrind := backend.OpenCL.Backend().(backend.CheckedBackend).Checkers()[0]
	if oclgrind.Path == "" {
		testenv.Missing(b, "Oclgrind")
	}
	simulated := bench.Choice{APIs: []backend.API{backend.CUDA}, Devices: []string{"sim"}}
	for _, c := range []struct{ workload, size, tenfold, local string }{
		{"sgemm", "256x256x64", "2560x256x64", "16x16"},
		{"moveout", "1024x64x64", "1024x64x640", "256"},
	} {
		run := func(name, size string, choice bench.Choice, env []string) {
			sweep := bench.Sweep{
				Workload: builtin.Find(c.workload), Variants: []string{"naive"}, Locals: sizes(b, c.local),
			}
			b.Run(c.workload+"/"+name+"/"+size, func(b *testing.B) {
				sweep.Sizes = sizes(b, "1x1x1")
				launchChecked(b, sweep, choice, env) // which fills the caches
				overhead := launchChecked(b, sweep, choice, env)
				sweep.Sizes = sizes(b, size)
				var total time.Duration
				for b.Loop() {
					total += launchChecked(b, sweep, choice, env) - overhead
				}
				b.ReportMetric(total.Seconds()/float64(b.N), "cpu-s/op")
				b.ReportMetric(float64(workersUsage(b).Maxrss)/1024, "peak-MiB")
			})
		}
		run("sim", c.size, simulated, nil)
		run("sim", c.tenfold, simulated, nil)
		run("oclgrind", c.size, bench.Choice{APIs: []backend.API{backend.OpenCL}}, oclgrind.Env)
	}
}

func workersUsage(b *testing.B) syscall.Rusage {
	var usage syscall.Rusage
	ok(b, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return usage
}

// launchChecked returns the CPU time of a worker that launches one case.
func launchChecked(b *testing.B, sweep bench.Sweep, choice bench.Choice, env []string) time.Duration {
	before := workersUsage(b)
	s := &bench.Session{Worker: &bench.Worker{Env: env}}
	groups, err := s.Select(b.Context(), choice)
	ok(b, err)
	expect(b, measure(b, s, groups[0], bench.Settings{Checker: true, Timeout: time.Hour}, sweep)[0], "ok []")
	s.Close()
	after := workersUsage(b)
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}
