package results

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestTheReleasedBuiltinsGetTheirTraits(t *testing.T) {
	traits := map[string][]Trait{
		"copy":     {PeakBandwidth},
		"triad":    {PeakBandwidth},
		"fma":      {PeakArithmetic},
		"transfer": {CrossesBus},
	}
	seen := map[string]bool{}
	for _, r := range slices.Concat(must(ReadFile(example)), must(ReadFile("testdata/format1.json"))) {
		seen[r.Workload] = true
		want := traits[r.Workload]
		if r.Problem == "real=double" {
			want = append(want, Float64)
		}
		var drift Figure
		switch {
		case strings.HasSuffix(r.Params, "memory=pinned"):
			drift = Of(0.1)
		case strings.HasSuffix(r.Params, "memory=pageable"):
			drift = Of(0.25)
		}
		if !slices.Equal(r.Traits, want) || r.Drift != drift {
			t.Errorf("%s has %v and %v, want %v and %v", r.Case(), r.Traits, r.Drift, want, drift)
		}
	}
	for name := range traits {
		if !seen[name] {
			t.Errorf("no row of %s was tried", name)
		}
	}
}

func TestANameAloneGetsNoTrait(t *testing.T) {
	const header = "workload,variant,size,params,local,backend,status,median_us,source_hash\n"
	for _, line := range []string{
		"transfer,naive,8,direction=up memory=pinned,,cuda,ok,1,0123456789abcdef",
		"transfer,naive,8,direction=up memory=pinned,,cuda,ok,1,",
		"transfer,naive,8,memory=pinned,,cuda,ok,1,ba768b331fd86cec",
		"transfer,default,8,direction=up memory=pinned,,cuda,ok,1,ba768b331fd86cec",
		"copy,naive,8,real=double,64,cuda,ok,1,0123456789abcdef",
	} {
		r := must(Read(strings.NewReader(header + line)))[0]
		if r.Traits != nil || r.Drift.Valid {
			t.Errorf("%s got %v and %v", line, r.Traits, r.Drift)
		}
	}
}

func TestAFileWithTraitsIsNotMigrated(t *testing.T) {
	want := must(ReadFile(example))
	for i := range want {
		want[i].Traits = nil
		want[i].Drift = Figure{}
	}
	var asCSV, asJSON bytes.Buffer
	_ = WriteCSV(&asCSV, want)
	_ = WriteJSON(&asJSON, want)
	if !reflect.DeepEqual(must(Read(&asCSV)), want) || !reflect.DeepEqual(must(Read(&asJSON)), want) {
		t.Error("rows that declare nothing were given traits")
	}
}
