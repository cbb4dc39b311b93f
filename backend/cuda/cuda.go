// Package cuda implements [backend.Backend] on the CUDA driver API and NVRTC,
// both loaded at run time.
//
// NVRTC is chosen for each card: the first that builds for its architecture
// and is not newer than the driver. The environment variable TWINBENCH_NVRTC
// names libraries or folders to use instead of the usual places.
package cuda

import (
	"errors"
	"fmt"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/driver/cu"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
)

func init() { backend.Register(New(), backend.CUDACpp) }

// New returns the CUDA backend.
func New() backend.Backend { return cudaBackend{} }

type cudaBackend struct{}

var (
	_ backend.SurveyBackend   = cudaBackend{}
	_ backend.CheckedBackend  = cudaBackend{}
	_ backend.TaskBackend     = cudaBackend{}
	_ backend.BatchDevice     = (*device)(nil)
	_ backend.MonitoredDevice = (*device)(nil)
)

func (cudaBackend) API() backend.API { return backend.CUDA }

func (cudaBackend) Devices() ([]backend.Info, error) {
	cards, err := findCards()
	var infos []backend.Info
	for _, c := range cards {
		infos = append(infos, c.info)
	}
	return infos, err
}

func (cudaBackend) Open(index int) (backend.Device, error) {
	cards, err := findCards()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(cards) {
		return nil, fmt.Errorf("there is no cuda:%d: CUDA has %d devices", index, len(cards))
	}
	if problem := cards[index].info.Problem; problem != "" {
		return nil, errors.New(problem)
	}
	return cards[index].open()
}

// driver is the loaded CUDA driver.
type driver struct{ *cu.API }

// card is a device before it is opened.
type card struct {
	driver
	handle    int32
	info      backend.Info
	toolchain toolchain
}

var findCards = sync.OnceValues(func() ([]card, error) {
	api, err := cu.Load()
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA driver (%w)", err)
	}
	d := driver{api}
	var version, count int32
	if err := d.call(d.Init, 0); err != nil {
		return nil, err
	}
	if err := errors.Join(d.call(d.DriverGetVersion, &version), d.call(d.DeviceGetCount, &count)); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("the NVIDIA driver sees no card")
	}
	cards := make([]card, count)
	for i := range cards {
		if cards[i], err = d.describe(i, int(version)); err != nil {
			return nil, err
		}
	}
	return cards, nil
})

func (d driver) describe(index, version int) (card, error) {
	c := card{driver: d}
	if err := d.call(d.DeviceGet, &c.handle, index); err != nil {
		return c, err
	}
	attribute := func(which int) int64 {
		var value int32 // stays 0 where an old driver lacks the attribute
		d.DeviceAttribute.Call(&value, which, c.handle)
		return int64(value)
	}
	getUUID := d.DeviceGetUUID
	if d.DeviceGetUUID2.Present() {
		getUUID = d.DeviceGetUUID2 // tells the instances of a partitioned card apart
	}
	name, uuid := make([]byte, 256), make([]byte, 16)
	var memory int64
	if err := errors.Join(d.call(d.DeviceGetName, name, len(name), c.handle), d.call(getUUID, uuid, c.handle),
		d.call(d.DeviceTotalMem, &memory, c.handle)); err != nil {
		return c, err
	}
	c.info = backend.Info{
		ID: fmt.Sprintf("cuda:%d", index), API: backend.CUDA, Index: index,
		Name: dl.Text(name), Vendor: "NVIDIA", Kind: backend.GPU, UUID: units.UUID(uuid),
		PCI: units.PCI(attribute(cu.CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), attribute(cu.CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
			attribute(cu.CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)),
		Driver: fmt.Sprintf("CUDA %d.%d", version/1000, version%1000/10),
		Arch: int(10*attribute(cu.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
			attribute(cu.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
		ComputeUnits: attribute(cu.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
		ClockMHz:     attribute(cu.CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000,
		MemoryBytes:  memory, MaxAllocBytes: memory,
		CacheBytes: attribute(cu.CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
		LocalMemBytes: max(attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
			attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
		MaxLocalSize: attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
		MaxLocalDims: [3]int64{attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
			attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y), attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
		MaxGroups: [3]int64{attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
			attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y), attribute(cu.CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
		Float64: true, StrictMath: true,
		Watchdog: attribute(cu.CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0,
	}
	compiler, target, err := nvrtc.Choose(c.info.Arch, version)
	if err != nil {
		c.info.Problem = err.Error()
		return c, nil
	}
	c.toolchain = toolchain{compiler: compiler, target: target}
	c.info.Compiler = fmt.Sprintf("%s %s", compiler, target)
	return c, nil
}

// call calls a driver function and turns its status into an error.
func (d driver) call(f dl.Func, args ...any) error {
	status := f.Status(args...)
	if status == cu.CUDA_SUCCESS {
		return nil
	}
	err := &backend.Error{Call: f.Name, Code: status}
	err.Name, err.Meaning = d.Describe(status)
	switch status {
	case cu.CUDA_ERROR_OUT_OF_MEMORY:
		err.Kind = backend.ErrOutOfMemory
	case cu.CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
		err.Kind = backend.ErrCannotLaunch
	case cu.CUDA_ERROR_INVALID_VALUE:
		if f == d.LaunchKernel {
			err.Kind = backend.ErrCannotLaunch
		}
	case cu.CUDA_ERROR_ILLEGAL_ADDRESS, cu.CUDA_ERROR_LAUNCH_TIMEOUT, cu.CUDA_ERROR_ASSERT,
		cu.CUDA_ERROR_HARDWARE_STACK_ERROR, cu.CUDA_ERROR_ILLEGAL_INSTRUCTION, cu.CUDA_ERROR_MISALIGNED_ADDRESS,
		cu.CUDA_ERROR_INVALID_ADDRESS_SPACE, cu.CUDA_ERROR_INVALID_PC, cu.CUDA_ERROR_LAUNCH_FAILED:
		err.Kind = backend.ErrLost
	}
	return err
}
