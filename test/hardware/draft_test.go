package hardware

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/workload/manifest"
)

func TestDraftsOfUnlikeTwinsAgree(t *testing.T) {
	folder := unpack(t, "drafts")
	s := newSession(t)
	for name, size := range map[string]string{"eliminate": "37", "gather": "1000"} {
		stem := filepath.Join(folder, name)
		text, err := manifest.Draft([]string{stem + ".cu", stem + ".cl"}, "", folder)
		ok(t, err)
		if questions := manifest.Questions(text); questions != nil {
			t.Errorf("%s\nasks %v", text, questions)
		}
		ok(t, os.WriteFile(stem+".yaml", []byte(text), 0o644))
		sweep := bench.Sweep{Workload: load(t, stem+".yaml"), Sizes: sizes(t, size)}
		for _, r := range measure(t, s, pair(t), untimed, sweep) {
			expect(t, r, "ok []")
		}
	}
}
