// Package opencl implements [backend.Backend] on OpenCL 1.2 or later, loaded at run time.
//
// Devices come from the system's ICD loader, and from NVIDIA's library even
// where no ICD file names it. The environment variable TWINBENCH_OPENCL_ICD
// names one vendor's library to use instead.
package opencl

import (
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/dl"
)

func init() { backend.Register(New(), backend.OpenCLC) }

// New returns the OpenCL backend.
func New() backend.Backend { return openclBackend{} }

type openclBackend struct{}

var (
	_ backend.SurveyBackend   = openclBackend{}
	_ backend.CheckedBackend  = openclBackend{}
	_ backend.MonitoredDevice = (*device)(nil)
	_ backend.ImageDevice     = (*device)(nil)
)

func (openclBackend) API() backend.API { return backend.OpenCL }

func (openclBackend) Devices() ([]backend.Info, error) {
	cards, err := findCards()
	var infos []backend.Info
	for _, c := range cards {
		infos = append(infos, c.info)
	}
	return infos, err
}

func (openclBackend) Open(index int) (backend.Device, error) {
	cards, err := findCards()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(cards) {
		return nil, fmt.Errorf("there is no opencl:%d: OpenCL has %d devices", index, len(cards))
	}
	return cards[index].open()
}

// call calls a function that returns a status.
func call(f dl.Func, args ...any) error { return failure(f, f.Status(args...)) }

// create calls a function that returns an object, and its status through a last argument.
func create(f dl.Func, args ...any) (uintptr, error) {
	var status int32
	object := f.Call(append(args, &status)...)
	return object, failure(f, int(status))
}

func failure(f dl.Func, status int) error {
	if status == cl.CL_SUCCESS {
		return nil
	}
	err := &backend.Error{Call: f.Name, Code: status, Name: cl.StatusName(status)}
	switch status {
	case cl.CL_MEM_OBJECT_ALLOCATION_FAILURE, cl.CL_OUT_OF_HOST_MEMORY, cl.CL_INVALID_BUFFER_SIZE:
		err.Kind = backend.ErrOutOfMemory
	case cl.CL_INVALID_WORK_GROUP_SIZE, cl.CL_INVALID_WORK_ITEM_SIZE, cl.CL_INVALID_GLOBAL_WORK_SIZE:
		err.Kind = backend.ErrCannotLaunch
	}
	return err
}
