package hardware

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
)

func TestT1ExamplesPassAndNoticeAWrongReference(t *testing.T) {
	s := newSession(t)
	for _, path := range examples(t, "t1/*.json") {
		w := load(t, path)
		devices := slices.DeleteFunc(card(t), func(d backend.Info) bool { return !w.Variants[0].Has(d.API) })
		if len(devices) == 0 {
			continue
		}
		for _, row := range measure(t, s, devices, untimed, bench.Sweep{Workload: w}) {
			if row.Status != results.OK || row.Checked != results.AgainstReference || !strings.Contains(row.Params, "="+row.Local+" ") {
				t.Errorf("%s: %s", row.Case(), outcome(row))
			}
		}

		folder := t.TempDir()
		ok(t, os.CopyFS(folder, os.DirFS(filepath.Dir(path))))
		text, err := os.ReadFile(path)
		ok(t, err)
		changed := filepath.Join(folder, "changed.json")
		ok(t, os.WriteFile(changed, []byte(strings.Replace(string(text), "0.5 if", "0.501 if", 1)), 0o666))
		sweep := bench.Sweep{Workload: load(t, changed), Locals: sizes(t, "256")}
		expect(t, measure(t, s, devices, untimed, sweep)[0], "wrong_value")
	}
}
