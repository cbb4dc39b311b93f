package opencl

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/system"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/dl"
)

// card is a device before it is opened.
type card struct {
	*cl.API
	handle uintptr
	info   backend.Info
}

// isNVIDIA reports whether the card has a compute capability, which only NVIDIA's driver tells.
func (c card) isNVIDIA() bool { return c.info.Arch > 0 }

func (c card) isPoCL() bool { return strings.HasPrefix(c.info.Driver, "Portable Computing Language") }

func findPlatforms() ([]cl.Platform, error) {
	if library := os.Getenv(cl.EnvVar); library != "" {
		return cl.VendorPlatforms(library)
	}
	platforms, err := cl.LoaderPlatforms()
	if !hasPlatform(platforms, "NVIDIA") {
		unlisted, _ := cl.VendorPlatforms(cl.NVIDIALibraries()...) // most machines have none
		platforms = append(platforms, unlisted...)
	}
	switch {
	case len(platforms) > 0:
		return platforms, nil
	case err != nil:
		return nil, fmt.Errorf("no OpenCL loader (%w)", err)
	}
	return nil, errors.New("the OpenCL loader finds no platform")
}

var findCards = sync.OnceValues(func() ([]card, error) {
	platforms, err := findPlatforms()
	if err != nil {
		return nil, err
	}
	defer dl.GuardSignals()()
	var cards []card
	for _, p := range platforms {
		var n uint32
		if p.API.GetDeviceIDs.Status(p.ID, cl.CL_DEVICE_TYPE_ALL, 0, nil, &n) != cl.CL_SUCCESS {
			continue // a platform whose hardware is absent
		}
		handles := make([]uintptr, n)
		if err := call(p.API.GetDeviceIDs, p.ID, cl.CL_DEVICE_TYPE_ALL, n, handles, nil); err != nil {
			return nil, err
		}
		for _, handle := range handles {
			cards = append(cards, card{API: p.API, handle: handle, info: describe(p, handle, len(cards))})
		}
		dropSharedAddresses(cards[len(cards)-len(handles):])
	}
	if len(cards) == 0 {
		return nil, errors.New("no OpenCL platform has a device")
	}
	return cards, nil
})

func describe(p cl.Platform, handle uintptr, index int) backend.Info {
	query := p.API.GetDeviceInfo
	number := func(what int) int64 { return cl.Number(query, handle, what) }
	text := func(what int) string { return strings.TrimSpace(cl.Text(query, handle, what)) }
	extensions := strings.Fields(text(cl.CL_DEVICE_EXTENSIONS))
	info := backend.Info{
		ID: fmt.Sprintf("opencl:%d", index), API: backend.OpenCL, Index: index,
		Name: text(cl.CL_DEVICE_NAME), Vendor: text(cl.CL_DEVICE_VENDOR), Kind: backend.Other,
		Driver:        p.Name() + " " + text(cl.CL_DRIVER_VERSION),
		Compiler:      text(cl.CL_DEVICE_OPENCL_C_VERSION),
		ComputeUnits:  number(cl.CL_DEVICE_MAX_COMPUTE_UNITS),
		ClockMHz:      number(cl.CL_DEVICE_MAX_CLOCK_FREQUENCY),
		MemoryBytes:   number(cl.CL_DEVICE_GLOBAL_MEM_SIZE),
		MaxAllocBytes: number(cl.CL_DEVICE_MAX_MEM_ALLOC_SIZE),
		CacheBytes:    number(cl.CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
		LocalMemBytes: number(cl.CL_DEVICE_LOCAL_MEM_SIZE),
		MaxLocalSize:  number(cl.CL_DEVICE_MAX_WORK_GROUP_SIZE),
		Float64:       slices.Contains(extensions, "cl_khr_fp64"),
		StrictMath:    number(cl.CL_DEVICE_SINGLE_FP_CONFIG)&cl.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0,
		HostMemory:    number(cl.CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
	}
	copy(info.MaxLocalDims[:], cl.Query[int64](query, handle, cl.CL_DEVICE_MAX_WORK_ITEM_SIZES))
	// CPU comes first because a simulator claims to be every type.
	kind := number(cl.CL_DEVICE_TYPE)
	switch {
	case kind&cl.CL_DEVICE_TYPE_CPU != 0:
		info.Kind = backend.CPU
		info.HostMemory = true
	case kind&cl.CL_DEVICE_TYPE_GPU != 0:
		info.Kind = backend.GPU
	}
	if slices.Contains(extensions, "cl_khr_device_uuid") {
		info.UUID = units.UUID(cl.Query[byte](query, handle, cl.CL_DEVICE_UUID_KHR))
	}
	info.PCI = pciAddress(query, handle, extensions)
	// These systems reset any GPU that a kernel holds for long, and only NVIDIA's driver says whether they will.
	info.Watchdog = info.Kind == backend.GPU && (runtime.GOOS != "linux" || system.Here().WSL)
	if slices.Contains(extensions, "cl_nv_device_attribute_query") {
		major := number(cl.CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
		minor := number(cl.CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)
		info.Arch = int(10*major + minor)
		info.Watchdog = number(cl.CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0
	}
	info.Float16 = slices.Contains(extensions, "cl_khr_fp16") || info.Arch >= backend.Float16Arch
	return info
}

// pciAddress asks in whichever way the driver offers. It returns "" if there is none.
func pciAddress(query dl.Func, handle uintptr, extensions []string) string {
	ask := func(extension string, what int) []uint32 {
		if !slices.Contains(extensions, extension) {
			return nil
		}
		return cl.Query[uint32](query, handle, what)
	}
	if pci := ask("cl_khr_pci_bus_info", cl.CL_DEVICE_PCI_BUS_INFO_KHR); len(pci) >= 3 {
		return units.PCI(int64(pci[0]), int64(pci[1]), int64(pci[2]))
	}
	if topology := ask("cl_amd_device_attribute_query", cl.DeviceTopologyAMD); len(topology) == 6 && topology[0] == 1 {
		return withoutDomain(topology[5]>>8&0xff, topology[5]>>16&0xff)
	}
	const nvidia = "cl_nv_device_attribute_query"
	bus, slot := ask(nvidia, cl.DevicePCIBusNV), ask(nvidia, cl.DevicePCISlotNV)
	if bus == nil || slot == nil {
		return ""
	}
	if domain := ask(nvidia, cl.DevicePCIDomainNV); domain != nil {
		return units.PCI(int64(domain[0]), int64(bus[0]), int64(slot[0]>>3))
	}
	return withoutDomain(bus[0], slot[0]>>3)
}

func withoutDomain(bus, device uint32) string { return fmt.Sprintf("%02x:%02x", bus, device) }

// dropSharedAddresses takes their PCI address from those of one platform's cards that it does not tell apart,
// as in a virtual machine that gives each card a domain. The parts of a divided card have UUIDs, and keep theirs.
func dropSharedAddresses(cards []card) {
	counts := map[string]int{}
	for _, c := range cards {
		counts[c.info.PCI]++
	}
	for i, c := range cards {
		if counts[c.info.PCI] > 1 && c.info.UUID == "" {
			cards[i].info.PCI = ""
		}
	}
}
