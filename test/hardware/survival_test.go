package hardware

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

func TestTwentyFaultsInTwoHundredCases(t *testing.T) {
	kinds := [][]string{
		{"wild", "fault []"}, {"after", "wrong [out_of_bounds_write]", "1 element written past its end"}, {"one", "wrong [wrong_value]"},
		{"syntax", "build_error []"}, {"before", "wrong [out_of_bounds_write]", "before its start, first at index -1"},
		{"tail", "wrong [unwritten_output]"}, {"read", "wrong [out_of_bounds_read]"}, {"input", "wrong [input_modified"}, {"nan", "wrong [wrong_value]"},
	}
	if !onGPU(t) {
		kinds = append(kinds, []string{"endless", "timeout []"})
	}
	s, settings, devices := newSession(t), brief, card(t)
	settings.Timeout = 2 * time.Second
	counts := map[bool]int{}
	for i := range 200 {
		want, on := []string{"none", "ok []"}, devices[i/10%len(devices)].ID
		if i%10 == 5 {
			want = kinds[i/10%len(kinds)]
		}
		for _, r := range measure(t, s, devices, settings, plant(t, fmt.Sprint(1000+i), "fault", want[0], "on", on)) {
			if r.Device != on {
				expect(t, r, "ok []") // the other API is not blamed
				continue
			}
			expect(t, r, want[1:]...)
			counts[r.Timed()]++
		}
	}
	if counts[true] != 180 || counts[false] != 20 {
		t.Errorf("%d cases were timed and %d were not", counts[true], counts[false])
	}
}

// damaged is set in a worker by a case of timeBomb, and makes its next case crash there.
var damaged bool

var timeBomb = register(&workload.Workload{
	Name: "time-bomb", Axes: planted.Axes, Variants: planted.Variants,
	Describe: func(c workload.Case, d backend.Info) (*workload.Job, error) {
		job, err := planted.Describe(c, d)
		job.Check = func(func(string) []byte) error {
			if damaged && c.Size[0] != 100 {
				os.Exit(3)
			}
			damaged = damaged || c.Size[0] == 100
			return nil
		}
		return job, err
	},
})

func TestACrashThatAnEarlierCaseCausedIsNotBlamed(t *testing.T) {
	for _, r := range measure(t, newSession(t), pair(t), untimed, bench.Sweep{Workload: timeBomb, Sizes: sizes(t, "100,200")}) {
		if expect(t, r, "ok []"); r.Baseline != "" && r.Parity != results.Exact {
			t.Errorf("%s lost its parity", r.Case())
		}
	}
}

// slow claims more arithmetic than any card does in a display's two seconds.
var slow = register(&workload.Workload{
	Name: "slow", Axes: planted.Axes, Variants: planted.Variants,
	Describe: func(c workload.Case, d backend.Info) (*workload.Job, error) {
		job, err := planted.Describe(c, d)
		job.Flops = 1e13 * float64(c.Size[0]-100)
		return job, err
	},
})

func TestAWarningComesBeforeAWatchdogWouldTrip(t *testing.T) {
	device, s := card(t)[0], newSession(t)
	device.Watchdog = true
	var warnings []string
	s.Notify = func(text string) { warnings = append(warnings, text) }
	measure(t, s, []backend.Info{device}, untimed, bench.Sweep{Workload: slow, Sizes: sizes(t, "100,1000")})
	if len(warnings) != 1 || !strings.Contains(warnings[0], "watchdog") || !strings.Contains(warnings[0], "size 1000 ") {
		t.Errorf("got %q", warnings)
	}
}

// workerMemory returns the resident MiB of this process's children, and the MiB in use on NVIDIA's first card.
func workerMemory() (host, device float64) {
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		pids, _ := os.ReadFile(list)
		for pid := range strings.FieldsSeq(string(pids)) {
			var size, pages float64
			statm, _ := os.ReadFile("/proc/" + pid + "/statm")
			_, _ = fmt.Sscan(string(statm), &size, &pages)
			host += pages * float64(os.Getpagesize()) / (1 << 20)
		}
	}
	used, _ := exec.Command("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits").Output()
	_, _ = fmt.Sscan(string(used), &device)
	return host, device
}

// BenchmarkMemory reports the worker's memory after 1,000 and after 10,000 cases, each with buffers of its own.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		s := newSession(b)
		for _, part := range [][2]string{{"1000..1999:1", "1000"}, {"2000..10999:1", "10000"}} {
			rows := measure(b, s, card(b), bench.Settings{Samples: 1, Cache: bench.Warm}, plant(b, part[0]))
			if i := slices.IndexFunc(rows, func(r results.Row) bool { return !r.Timed() }); i >= 0 {
				b.Fatal(outcome(rows[i]))
			}
			host, device := workerMemory()
			b.ReportMetric(host, "host-MiB@"+part[1])
			b.ReportMetric(device, "device-MiB@"+part[1])
		}
	}
}
