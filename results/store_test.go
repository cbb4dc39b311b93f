package results

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func sampleRows() []Row {
	timed := Row{
		Workload: "=cmd|' /c calc'!A1", Variant: "naive", Size: "100x50", Params: "A=1 B=2", Local: "64",
		Backend: "cuda", Device: "cuda:0", DeviceName: "Carte «rapide», 1\"", DeviceUUID: "0a",
		Status: OK, Reference: Close, MaxAbsError: Of(1.5e-9), MaxULP: Of(0),
		Math: "strict", Cache: "cold", Seed: "1", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
	}
	timed.Traits = []Trait{PeakBandwidth, Float64}
	timed.Drift = Of(0.25)
	timed.SetTiming(timing(0.25, 1.5, 1.5, 1.5, 1.5, 1.5, 1.5))
	wrong := Row{
		Workload: "'quoted", Local: "32", Status: Wrong, Findings: []Finding{WrongValue, UnwrittenOutput},
		Message: "-1, \"two\"\nlines", MaxAbsError: Of(math.Inf(1)),
	}
	return []Row{timed, wrong}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, mode Mode, rows ...Row) {
	t.Helper()
	s := must(OpenStore(path, mode))
	if err := errors.Join(s.Append(rows...), s.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestRowsReadBackUnchanged(t *testing.T) {
	for _, name := range []string{"r.csv", "r.json"} {
		path, want := filepath.Join(t.TempDir(), name), sampleRows()
		write(t, path, CreateNew, want[0])
		write(t, path, Resume, want[1])
		if name == "r.csv" {
			want[0].SamplesUS = nil
			text := string(must(os.ReadFile(path)))
			if !strings.Contains(text, "\n'=cmd") || !strings.Contains(text, `"'-1`) {
				t.Errorf("a formula is not neutralised in %s", text)
			}
		}
		if got := must(ReadFile(path)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
		}
		if left := must(os.ReadDir(filepath.Dir(path))); len(left) != 1 {
			t.Errorf("%s left %v", name, left)
		}
	}
}

func TestResumeAfterATearAtAnyByte(t *testing.T) {
	path, rows := filepath.Join(t.TempDir(), "r.csv"), sampleRows()
	write(t, path, CreateNew, rows...)
	whole := must(os.ReadFile(path))
	for size := range len(whole) {
		if err := os.WriteFile(path, whole[:size], 0o644); err != nil {
			t.Fatal(err)
		}
		s := must(OpenStore(path, Resume))
		if err := errors.Join(s.Append(rows[len(s.Rows()):]...), s.Close()); err != nil {
			t.Fatal(err)
		}
		if got := must(os.ReadFile(path)); string(got) != string(whole) {
			t.Fatalf("torn at byte %d, it resumed to\n%s", size, got)
		}
	}
}

func TestAFileIsNotLostByMistake(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.csv")
	write(t, path, CreateNew, sampleRows()...)
	if _, err := OpenStore(path, CreateNew); !errors.Is(err, ErrExists) {
		t.Errorf("opening it anew gave %v", err)
	}
	s := must(OpenStore(path, Replace))
	if _, err := OpenStore(path, Resume); !errors.Is(err, ErrBusy) {
		t.Errorf("a second writer got %v", err)
	}
	if err := s.Close(); err != nil || len(must(ReadFile(path))) != 2 {
		t.Errorf("a run that measured nothing replaced the file (%v)", err)
	}
}
