package backend

import (
	"slices"
	"testing"
)

// named is a backend that has only a name.
type named struct {
	Backend
	api API
}

func (n named) API() API { return n.api }

func TestRegistry(t *testing.T) {
	before := slices.Clone(registry.entries)
	t.Cleanup(func() { registry.entries = before })
	if CUDA.Backend() != nil || CUDA.Language() != CUDACpp || OpenCL.Title() != "OpenCL" {
		t.Error("CUDA and OpenCL are not known apart from their backends")
	}
	const third API = "third"
	if third.Backend() != nil || third.Language() != (Language{}) || third.Title() != "third" {
		t.Error("an unknown API has more than a name")
	}

	Register(named{api: third}, OpenCLC)
	Register(named{api: OpenCL}, OpenCLC)
	if got := APIs(); !slices.Equal(got, []API{CUDA, OpenCL, third}) {
		t.Errorf("the APIs are %v", got)
	}
	if got := Registered(); !slices.Equal(got, []Backend{named{api: OpenCL}, named{api: third}}) {
		t.Errorf("the backends are %v", got)
	}
	if third.Language() != OpenCLC {
		t.Errorf("the language is %+v", third.Language())
	}

	defer func() {
		if got := recover(); got != "backend: third is registered twice" {
			t.Errorf("a second registration gave %v", got)
		}
	}()
	Register(named{api: third}, CUDACpp)
}
