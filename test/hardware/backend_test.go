package hardware

import (
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/backendtest"
	"github.com/twinbench/twinbench/backend/cuda"
	"github.com/twinbench/twinbench/backend/opencl"
)

func TestBackends(t *testing.T) {
	card(t)
	for _, b := range []backend.Backend{cuda.New(), opencl.New()} {
		devices, _ := b.Devices() // an API may be absent
		for _, d := range devices {
			t.Run(d.ID, func(t *testing.T) { backendtest.Run(t, b, d.Index) })
		}
	}
}
