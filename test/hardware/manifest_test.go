package hardware

import (
	"embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest"
)

//go:embed testdata
var testdata embed.FS

// unpack writes an archive's files to a folder whose name a shell or a compiler could stumble on.
func unpack(t *testing.T, name string) string {
	data, err := testdata.ReadFile("testdata/" + name + ".txtar")
	ok(t, err)
	folder := filepath.Join(t.TempDir(), "mes données, $(v2)")
	ok(t, txtar.Write(txtar.Parse(data), folder))
	return folder
}

// examples returns the manifests that match a pattern, in the repository or in the bundle.
func examples(t *testing.T, pattern string) []string {
	for _, root := range []string{"../../examples", "examples"} {
		if paths, _ := filepath.Glob(filepath.Join(root, pattern)); paths != nil {
			return paths
		}
	}
	t.Fatal("no example matches ", pattern)
	return nil
}

func soundExamples(t *testing.T) []string {
	return slices.DeleteFunc(examples(t, "*/*.yaml"), func(path string) bool { return strings.Contains(path, "pitfalls") })
}

func load(t testing.TB, path string) *workload.Workload {
	t.Helper()
	w, err := manifest.Load(path)
	ok(t, err)
	return w
}

func TestExamples(t *testing.T) {
	s := newSession(t)
	for _, path := range soundExamples(t) {
		for _, r := range measure(t, s, card(t), brief, bench.Sweep{Workload: load(t, path)}) {
			if expect(t, r, "ok []"); (r.Reference == results.NoReference) != (r.Variant == "naive") {
				t.Errorf("%s has the reference %s", r.Case(), r.Reference)
			}
		}
	}
}

// Each manifest starts with comments that say what its rows must show, in order, on every device.
func TestManifests(t *testing.T) {
	folder, sessions := unpack(t, "manifests"), map[string]*bench.Session{}
	for _, device := range card(t) {
		sessions[device.ID] = newSession(t) // so that one device's cases are not held against the other's
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			ok(t, err)
			wants, w := regexp.MustCompile(`(?m)^# (.*)`).FindAllStringSubmatch(string(text), -1), load(t, path)
			for _, device := range card(t) {
				if !w.Variants[0].Has(device.API) {
					continue
				}
				plan, err := bench.Plan([]backend.Info{device}, bench.Sweep{Workload: w})
				ok(t, err)
				var got []string
				if err := sessions[device.ID].MeasureAll(t.Context(), untimed, plan, func(rows []results.Row) error {
					got = append(got, string(rows[0].Reference)+" "+outcome(rows[0]))
					return nil
				}); err != nil {
					got = append(got, err.Error())
				}
				if !slices.EqualFunc(wants, got, func(want []string, got string) bool { return regexp.MustCompile(want[1]).MatchString(got) }) {
					t.Errorf("on %s got:\n%s", device.ID, strings.Join(got, "\n"))
				}
			}
		})
	}
}

func TestStructsHaveParityDespiteTheirPadding(t *testing.T) {
	rows := measure(t, newSession(t), pair(t), untimed, bench.Sweep{Workload: load(t, filepath.Join(unpack(t, "manifests"), "structs.yaml"))})
	if expect(t, rows[1], "ok []"); rows[1].Parity != results.Exact {
		t.Errorf("parity is %s", rows[1].Parity)
	}
}

func TestAnEditedHeaderIsNeverStale(t *testing.T) {
	folder, settings := unpack(t, "manifests"), untimed
	settings.KernelCache = t.TempDir()
	for _, c := range [][2]string{{"3", "ok []"}, {"4", "wrong [wrong_value]"}, {"3", "ok []"}} {
		ok(t, os.WriteFile(filepath.Join(folder, "inc", "deep", "factor.h"), []byte("#pragma once\nenum { FACTOR = "+c[0]+" };"), 0o644))
		for _, r := range measure(t, newSession(t), card(t), settings, bench.Sweep{Workload: load(t, filepath.Join(folder, "includes.yaml"))}) {
			expect(t, r, c[1])
		}
	}
}

func TestWhatKernelsPrintIsRelayed(t *testing.T) {
	var mu sync.Mutex
	var lines []string
	s := &bench.Session{Worker: &bench.Worker{Output: func(line string) {
		mu.Lock()
		defer mu.Unlock()
		lines = append(lines, line)
	}}}
	rows := measure(t, s, card(t), untimed, bench.Sweep{Workload: load(t, filepath.Join(unpack(t, "manifests"), "prints.yaml"))})
	s.Close()
	for _, r := range rows {
		if !slices.Contains(lines, "hello from "+r.Backend+" 7") {
			t.Errorf("%s printed %q", r.Device, lines)
		}
	}
}

// Cases with no reference are held against the first that passed, even by a worker that never saw it.
func TestAnAnchorOutlivesItsWorker(t *testing.T) {
	s := newSession(t)
	plan, err := bench.Plan(card(t), bench.Sweep{Workload: load(t, filepath.Join(unpack(t, "manifests"), "no-reference.yaml"))})
	ok(t, err)
	for i, want := range []string{"ok []", "ok []", "wrong [wrong_value]"} {
		outcomes, err := s.Measure(t.Context(), untimed, plan[i]...)
		ok(t, err)
		expect(t, outcomes[0].Row, want)
		s.Close()
	}
}

func TestDraftsRunAsTheyAre(t *testing.T) {
	folder, s := unpack(t, "manifests"), newSession(t)
	for _, stem := range []string{filepath.Join(folder, "twins"), filepath.Join(folder, "structs"), strings.TrimSuffix(examples(t, "npy/filter.cu")[0], ".cu")} {
		text, err := manifest.Draft([]string{stem + ".cl", stem + ".cu"}, "", folder)
		ok(t, err)
		path := filepath.Join(folder, filepath.Base(stem)+".draft")
		ok(t, os.WriteFile(path, []byte(text), 0o644))
		for _, r := range measure(t, s, pair(t), untimed, bench.Sweep{Workload: load(t, path), Sizes: sizes(t, "1000")}) {
			expect(t, r, "ok []")
		}
	}
}
