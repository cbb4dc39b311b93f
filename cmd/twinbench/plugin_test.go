package main

import (
	"fmt"
	"os"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/opencl"
	fakebackend "github.com/twinbench/twinbench/test/fake"
)

// A script that sets this variable gets two more backends: one with a language of its own, and one that compiles OpenCL C.
func init() {
	if os.Getenv("TEST_MORE_BACKENDS") != "" {
		backend.Register(new(fakebackend.Backend), fakebackend.Language)
		backend.Register(renamed{opencl.New()}, backend.OpenCLC)
	}
}

// renamed is a backend under another API's name.
type renamed struct{ backend.Backend }

func (renamed) API() backend.API { return "third" }

func (r renamed) Devices() ([]backend.Info, error) {
	devices, err := r.Backend.Devices()
	for i := range devices {
		devices[i].API, devices[i].ID = r.API(), fmt.Sprint("third:", i)
	}
	return devices, err
}
