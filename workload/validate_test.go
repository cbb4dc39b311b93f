package workload

import (
	"math"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
)

func validJob() *Job {
	zero := func(int64) float32 { return 0 }
	return &Job{
		Buffers: []Buffer{Input("x", 4, zero), Output("y", 4, Tolerance{Typical: 1e-5}, zero)},
		Steps:   []Step{{Source: &backend.Source{}, Kernel: "k", Args: []Arg{BufferArg("x")}}},
		Drift:   0.05,
	}
}

func TestValidateNamesTheMistake(t *testing.T) {
	if err := validJob().Validate(); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*Job){
		`"x" is empty or repeated`:   func(j *Job) { j.Buffers[1].Name = "x" },
		"x has 0 elements":           func(j *Job) { j.Buffers[0].Count = 0 },
		"x has no type":              func(j *Job) { j.Buffers[0].Type = Type{} },
		`unknown role "local"`:       func(j *Job) { j.Buffers[0].Role = "local" },
		"x has no Fill":              func(j *Job) { j.Buffers[0].Fill = nil },
		"y is not the total":         func(j *Job) { j.Buffers[1].TotalOf = "x" },
		"has no steps":               func(j *Job) { j.Steps = nil },
		"step 1 has no source":       func(j *Job) { j.Steps[0].Source = nil },
		`step 1 passes "z"`:          func(j *Job) { j.Steps[0].Args[0].Buffer = "z" },
		`step 1 copies "x" to "z", `: func(j *Job) { j.Steps[0].Transfer = &Transfer{From: "x", To: "z"} },
	} {
		job := validJob()
		spoil(job)
		if err := job.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestValidateRefusesBoundsThatAreNegativeOrNotFinite(t *testing.T) {
	for name, bound := range map[string]func(*Job) *float64{
		"Abs":     func(j *Job) *float64 { return &j.Buffers[1].Tolerance.Abs },
		"Rel":     func(j *Job) *float64 { return &j.Buffers[1].Tolerance.Rel },
		"Typical": func(j *Job) *float64 { return &j.Buffers[1].Tolerance.Typical },
		"Drift":   func(j *Job) *float64 { return &j.Drift },
	} {
		for _, x := range []float64{-1e-9, math.Inf(1), math.NaN()} {
			job := validJob()
			*bound(job) = x
			if err := job.Validate(); err == nil || !strings.Contains(err.Error(), "finite and not negative") {
				t.Errorf("%s = %v: got %v", name, x, err)
			}
		}
	}
}
