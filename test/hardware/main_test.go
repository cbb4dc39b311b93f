// Package hardware holds the tests and benchmarks that run kernels. They use
// the fastest GPU through both APIs, else PoCL. Compiled into one file by
// `make gpu-bundle`, they check a machine that has no Go.
package hardware

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
	"github.com/twinbench/twinbench/workload/manifest"
)

var needGPU = flag.Bool("gpu", false, "fail unless a GPU is reached through both APIs")

func TestMain(m *testing.M) {
	bench.ServeWorker(find)
	if os.Getenv("POCL_DEVICES") == "" {
		_ = os.Setenv("POCL_DEVICES", "pthread basic") // a valid name and value
	}
	os.Exit(m.Run())
}

// own is the workloads that tests define, which a worker must find too.
var own = map[string]*workload.Workload{}

func register(w *workload.Workload) *workload.Workload {
	own[w.Name] = w
	return w
}

func find(name string) (*workload.Workload, error) {
	if w := own[name]; w != nil {
		return w, nil
	} else if w := builtin.Find(name); w != nil {
		return w, nil
	}
	return manifest.Load(name)
}

func newSession(t testing.TB) *bench.Session {
	s := &bench.Session{Worker: &bench.Worker{}}
	t.Cleanup(s.Close)
	return s
}

var inventory = sync.OnceValues(func() (bench.Inventory, error) {
	s := &bench.Session{Worker: &bench.Worker{}}
	defer s.Close()
	return s.Inventory(context.Background())
})

func choose(t testing.TB, choice bench.Choice) []backend.Info {
	t.Helper()
	all, err := inventory()
	ok(t, err)
	groups, err := all.Select(choice)
	if *needGPU && (err != nil || len(groups[0]) < 2) {
		t.Fatalf("no GPU is reached through both APIs: %v %+v", err, all)
	} else if err != nil {
		testenv.Missing(t, "an OpenCL device")
	}
	return groups[0]
}

// card returns the default devices.
func card(t testing.TB) []backend.Info { return choose(t, bench.Choice{}) }

func onGPU(t testing.TB) bool { return card(t)[0].Kind == backend.GPU }

// pair returns two devices to compare: a GPU's twins, or two of PoCL's.
func pair(t testing.TB) []backend.Info {
	devices := card(t)
	if len(devices) < 2 {
		if devices = choose(t, bench.Choice{Devices: []string{"cpu"}}); len(devices) < 2 {
			testenv.Missing(t, "a second OpenCL device")
		}
	}
	return devices[:2]
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	untimed = bench.Settings{Untimed: true}
	brief   = bench.Settings{Samples: 6}
)

// measure runs a sweep and returns its rows.
func measure(t testing.TB, s *bench.Session, devices []backend.Info, settings bench.Settings, sweep bench.Sweep) (rows []results.Row) {
	t.Helper()
	plan, err := bench.Plan(devices, sweep)
	ok(t, err)
	ok(t, s.MeasureAll(t.Context(), settings, plan, func(more []results.Row) error {
		rows = append(rows, more...)
		return nil
	}))
	if len(rows) == 0 {
		t.Fatal("the sweep has no case")
	}
	return rows
}

func sizes(t testing.TB, list string) []backend.Dims {
	t.Helper()
	dims, err := workload.ParseSizes(list)
	ok(t, err)
	return dims
}

func outcome(r results.Row) string { return fmt.Sprintf("%s %v %s", r.Status, r.Findings, r.Message) }

// expect checks that a row's status, findings and message together contain each of some texts.
func expect(t testing.TB, r results.Row, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(outcome(r), text) {
			t.Errorf("%s on %s: want %q in %q", r.Case(), r.Device, text, outcome(r))
		}
	}
}

// portable lets one kernel text serve both APIs.
const portable = `
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define ITEM ((long)get_global_id(0))
#else
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define ITEM ((long long)blockIdx.x * blockDim.x + threadIdx.x)
#endif
`
