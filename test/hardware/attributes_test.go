package hardware

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune"
)

func TestASearchTriesOnlyTheRequiredOrBoundedSizes(t *testing.T) {
	const kernel = portable + `
#ifdef __OPENCL_VERSION__
__attribute__((reqd_work_group_size(3 * W, 1, 1))) KERNEL
#else
KERNEL __launch_bounds__(4 * W)
#endif
k(GLOBAL int *y) { if (ITEM < 1000) y[ITEM] = ITEM; }`
	const shared = "{cuda: k.c, opencl: k.c, kernel: k, global: 1000, params: {W: [32, 16]}, " +
		"args: {name: y, type: int, count: 1000, expect: i}"
	folder := t.TempDir()
	ok(t, os.WriteFile(filepath.Join(folder, "k.c"), []byte(kernel), 0o666))
	for name, test := range map[string]struct {
		local string
		tried map[string]int // by API
	}{
		"open.yaml":   {"", map[string]int{"cuda": 2, "opencl": 2}},
		"listed.yaml": {", local: [48, 96, 128]", map[string]int{"cuda": 4, "opencl": 2}},
	} {
		path := filepath.Join(folder, name)
		ok(t, os.WriteFile(path, []byte(shared+test.local+"}"), 0o666))
		tuner := tune.Tuner{Settings: bench.Settings{Samples: 1}, Record: bench.NewRecord(nil)}
		answers, err := tuner.Run(t.Context(), newSession(t), card(t), bench.Sweep{Workload: load(t, path)})
		ok(t, err)
		for _, row := range tuner.Record.Rows() {
			expect(t, row, string(results.OK))
		}
		for _, w := range answers[0].Winners {
			if w.Tried != test.tried[string(w.Device.API)] || w.Best == nil {
				t.Errorf("%s on %s: %d tried, and the best is %v", name, w.Device.ID, w.Tried, w.Best)
			}
		}
	}
}
