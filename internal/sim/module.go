package sim

import (
	"errors"
	"fmt"

	"github.com/twinbench/twinbench/internal/format/ptx"
)

const lanes = 32

type watch struct{}

func heapCost(size int64) int64 { return size }

// Module is PTX that is loaded on a machine, with its variables.
type Module struct{}

// Load allocates and initialises a module's variables. Toolkit has the folders, beside the usual ones, whose headers
// are not the user's.
func (m *Machine) Load(code *ptx.Module, toolkit ...string) (*Module, error) { return nil, errors.ErrUnsupported }

// Variable returns the memory of a global or constant variable, by its name in the PTX, or nil.
func (m *Module) Variable(name string) *Allocation { return nil }

// Free frees the module's variables.
func (m *Module) Free() {}

// Kernel returns a kernel, by its name in the PTX. If it can reach an instruction that the simulator does not have, the
// error is an [*UnsupportedError].
func (m *Module) Kernel(name string) (*Kernel, error) { return nil, errors.ErrUnsupported }

// Kernel is a kernel that is ready to run.
type Kernel struct {
	Source      *ptx.Function // with its parameters and its limits on a block
	SharedBytes int64         // without the dynamic ones
	FrameBytes  int64         // the private memory of the kernel's own function
}

// UnsupportedError names what the simulator cannot run.
type UnsupportedError struct {
	What string // such as "the instruction wgmma.fence.sync.aligned"
	At   Place
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s: the simulator cannot run %s", e.At, e.What)
}

// Image is a texture or a surface.
type Image struct{}

// Handle returns what a kernel's texture or surface object holds.
func (i *Image) Handle() uint64 { return 0 }
