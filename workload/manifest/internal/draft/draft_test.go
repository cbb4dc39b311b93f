package draft_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/twinbench/twinbench/workload/manifest"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft"
)

// example is a folder of an archive: sources named k, and a file of texts that their draft must have or, after a !, lack.
type example struct {
	name    string
	sources []string
	want    string
}

func examples(t *testing.T) []*example {
	archives, _ := filepath.Glob("testdata/*.txtar")
	root := t.TempDir()
	var all []*example
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if err := txtar.Write(archive, root); err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			if folder, isLast := strings.CutSuffix(f.Name, "/want"); isLast {
				sources, _ := filepath.Glob(filepath.Join(root, folder, "k.*"))
				all = append(all, &example{name: path.Base(folder), sources: sources, want: string(f.Data)})
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("there are no examples")
	}
	return all
}

func TestDraftsSayWhatTheKernelsNeed(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) {
			folder := filepath.Dir(e.sources[0])
			text, err := draft.Write(e.sources, draft.Options{Folder: folder})
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(e.want) {
				want, unwanted := strings.CutPrefix(strings.TrimSpace(line), "!")
				if strings.Contains(text, want) == unwanted {
					t.Errorf("wanted %s", line)
				}
			}
			file := filepath.Join(folder, "m.yaml")
			if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
			if _, err := manifest.Load(file); err != nil && !strings.Contains(text, "???") {
				t.Error(err)
			}
			if t.Failed() {
				t.Log(text)
			}
		})
	}
}

// A source that is being written lacks a word here and there.
func TestBrokenSourcesGetADraftOrAnError(t *testing.T) {
	for _, e := range examples(t) {
		whole, err := os.ReadFile(e.sources[0])
		if err != nil {
			t.Fatal(err)
		}
		const tries = 4
		for i := range tries {
			cut := len(whole) * (2*i + 1) / (2 * tries)
			broken := string(whole[:cut]) + string(whole[min(cut+3, len(whole)):])
			if err := os.WriteFile(e.sources[0], []byte(broken), 0o644); err != nil {
				t.Fatal(err)
			}
			if text, err := draft.Write(e.sources, draft.Options{}); err == nil && !strings.Contains(text, "\nargs:") {
				t.Errorf("%s\ngives\n%s", broken, text)
			}
		}
	}
}

func TestLongAndDeepExpressionsAreRead(t *testing.T) {
	const times = 100_000
	for _, rest := range []string{
		strings.Repeat("+n", times),
		strings.Repeat(",n", times),
		strings.Repeat("[0]", times),
		"+" + strings.Repeat("(", times/10) + "n" + strings.Repeat(")", times/10),
	} {
		file := filepath.Join(t.TempDir(), "k.cl")
		source := "kernel void k(global int *y, global int *x, int n) { int i = get_global_id(0); if (i < n) y[i] = x[i]" + rest + "; }"
		if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		text, err := draft.Write([]string{file}, draft.Options{})
		if err != nil || !strings.Contains(text, "{name: y, type: int, count: n, role: out}") {
			t.Errorf("%.20s: got %s, %v", rest, text, err)
		}
	}
}
