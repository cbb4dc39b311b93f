package bench

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// varied returns storing with each job changed. Its parameter GIVE is what it stores, and it has no reference.
func varied(change func(workload.Case, *workload.Job)) *workload.Workload {
	w := *storing
	w.Describe = func(c workload.Case, d backend.Info) (*workload.Job, error) {
		job, err := storing.Describe(c, d)
		job.Buffers[0].Expect = nil
		change(c, job)
		return job, err
	}
	return &w
}

func unchanged(workload.Case, *workload.Job) {}

// giving measures a trial for each value in turn, on the first fake device, and spells their outcomes.
func giving(t *testing.T, w *workload.Workload, settings Settings, values ...string) []string {
	t.Helper()
	s := new(Session)
	defer s.Close()
	devices, _ := third.Devices()
	settings.Untimed = true
	var spelt []string
	for i, value := range values {
		c := workload.Case{Variant: "only", Size: backend.Dims{100}, Local: backend.Dims{int64(1 + i)}, Params: workload.ParseParams("GIVE=" + value)}
		outcomes, err := s.Measure(t.Context(), settings, Trial{Workload: w, Case: c, Device: devices[0]})
		if err != nil {
			return append(spelt, err.Error())
		}
		o := outcomes[0]
		spelt = append(spelt, fmt.Sprintf("%s/%s/disputed=%t %s", o.Row.Status, o.Row.Checked, o.Against != nil, o.Row.Message))
	}
	return spelt
}

func expectAll(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRowsSayWhatTheyWereCheckedAgainst(t *testing.T) {
	expectAll(t, giving(t, varied(unchanged), Settings{}, "1", "1", "2"), "ok/nothing/", "ok/others/", "wrong//disputed=true")
	expectAll(t, giving(t, storing, Settings{}, "0"), "ok/reference/")
}

func TestKeptOutputsAreTheReference(t *testing.T) {
	folder := t.TempDir()
	expectAll(t, giving(t, varied(unchanged), Settings{Against: folder}, "1"), "keeps no y of storing 100 at seed 0; store it with --keep")
	giving(t, varied(unchanged), Settings{Keep: folder}, "1", "2")
	kept, _ := filepath.Glob(filepath.Join(folder, "*"))
	if len(kept) != 1 || filepath.Base(kept[0]) != "storing.100.seed0.y.251bbab841465758.npy" { // which later releases must find
		t.Fatalf("it kept %q", kept)
	}
	expectAll(t, giving(t, varied(unchanged), Settings{Against: folder}, "2", "1"), "(expected 1, got 2): it differs from "+kept[0], "ok/reference/")
	otherInputs := varied(func(_ workload.Case, job *workload.Job) { job.Key = "edited" })
	expectAll(t, giving(t, otherInputs, Settings{Against: folder}, "2"), "wrong/")
}

func TestCostlyReferencesAreKeptOnDisk(t *testing.T) {
	settings, prepared := Settings{ReferenceCache: t.TempDir()}, 0
	costly := func(key string, value int32) *workload.Workload {
		return varied(func(_ workload.Case, job *workload.Job) {
			job.Buffers[0].CacheKey = key
			job.Buffers[0].Expect = workload.Generate(1, func(int64) int32 { return value })
			job.Buffers[0].Prepare = func(context.Context, time.Duration) error {
				prepared++
				time.Sleep(250 * time.Millisecond)
				return nil
			}
		})
	}
	got := slices.Concat(giving(t, costly("a", 1), settings, "1"), giving(t, costly("a", 1), settings, "1", "2"),
		giving(t, costly("b", 2), settings, "2"))
	if expectAll(t, got, "ok/", "ok/", "wrong/", "ok/"); prepared != 2 {
		t.Errorf("two references were made %d times", prepared)
	}
}

func TestAFailedReferenceIsNamed(t *testing.T) {
	w := varied(func(_ workload.Case, job *workload.Job) {
		job.Buffers[0].Expect = workload.Generate(1, func(int64) int32 { return 1 })
		job.Buffers[0].Prepare = func(context.Context, time.Duration) error {
			return &workload.ReferenceError{Status: results.Timeout, Err: errors.New("it hung")}
		}
	})
	expectAll(t, giving(t, w, Settings{}, "1"), "timeout//disputed=false the reference failed: it hung")
}

func TestRivalsAreComparedWhateverTheirParametersFeed(t *testing.T) {
	compete := Settings{Compete: true}
	scalars := varied(func(c workload.Case, job *workload.Job) { job.Key = c.Local.String() })
	expectAll(t, giving(t, scalars, Settings{}, "1", "2"), "ok/nothing/", "ok/nothing/")
	expectAll(t, giving(t, scalars, compete, "1", "1", "0"), "ok/nothing/", "ok/others/", "wrong//disputed=true y[100]: 100 elements wrong")

	padded := varied(func(c workload.Case, job *workload.Job) { job.Buffers[0].Count += c.Local[0] })
	expectAll(t, giving(t, padded, compete, "1", "1", "0"), "ok/", "ok/others/disputed=false", "ok/nothing/disputed=true y has 103 elements, and 101 in")

	groups := varied(func(c workload.Case, job *workload.Job) { job.Buffers[0].Count = 60 / c.Local[0] })
	expectAll(t, giving(t, groups, compete, "1", "2", "2"), "ok/", "only their totals were compared", "ok/nothing/disputed=true")

	ownReference := varied(func(c workload.Case, job *workload.Job) {
		job.Key = c.Params.String()
		job.Buffers[0].Expect = workload.Generate(1, func(int64) int32 { return int32(c.Params.Int("GIVE")) })
	})
	expectAll(t, giving(t, ownReference, compete, "1", "2"), "ok/", "ok/reference/disputed=true y matches its own reference")
}
