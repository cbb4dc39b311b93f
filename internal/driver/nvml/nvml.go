// Package nvml reads an NVIDIA card's clock, throttling and users. It changes nothing.
// Constants keep their names from nvml.h, against which a test holds them.
package nvml

import (
	"slices"
	"sync"

	"github.com/twinbench/twinbench/internal/driver/dl"
)

// A status, and a clock.
const (
	NVML_SUCCESS  = 0
	NVML_CLOCK_SM = 1
)

// Slowdowns names the reasons for a low clock that disturb a measurement, by their bits.
// An idle card's are not among them.
var Slowdowns = []struct {
	Bit          uint64
	Name, Reason string
}{
	{Bit: 0x04, Name: "nvmlClocksEventReasonSwPowerCap", Reason: "the power limit"},
	{Bit: 0x08, Name: "nvmlClocksThrottleReasonHwSlowdown", Reason: "a hardware slowdown"},
	{Bit: 0x20, Name: "nvmlClocksEventReasonSwThermalSlowdown", Reason: "heat"},
	{Bit: 0x40, Name: "nvmlClocksThrottleReasonHwThermalSlowdown", Reason: "heat"},
	{Bit: 0x80, Name: "nvmlClocksThrottleReasonHwPowerBrakeSlowdown", Reason: "the power supply"},
}

// API is NVML's functions.
type API struct {
	Init      dl.Func `c:"nvmlInit_v2" args:"0"`
	ByUUID    dl.Func `c:"nvmlDeviceGetHandleByUUID" args:"2"`
	ByPCI     dl.Func `c:"nvmlDeviceGetHandleByPciBusId_v2" args:"2"`
	Clock     dl.Func `c:"nvmlDeviceGetClockInfo" args:"3"`
	Reasons   dl.Func `c:"nvmlDeviceGetCurrentClocksThrottleReasons" args:"2" optional:"y"`
	Processes dl.Func `c:"nvmlDeviceGetComputeRunningProcesses_v3" args:"3" optional:"y"`
}

var load = sync.OnceValue(func() *API {
	library, err := dl.Open("libnvidia-ml.so.1", "nvml.dll",
		"/usr/lib/wsl/lib/libnvidia-ml.so.1", "/usr/local/nvidia/lib64/libnvidia-ml.so.1")
	if err != nil {
		return nil
	}
	api := new(API)
	if err := library.Bind(api); err != nil {
		return nil
	}
	if api.Init.Status() != NVML_SUCCESS {
		return nil
	}
	return api
})

// Card is one card.
type Card struct {
	api    *API
	handle uintptr
}

// Open returns the card with a UUID or else a PCI address, or nil if NVML is absent or does not know it.
func Open(uuid, pci string) *Card {
	c := &Card{api: load()}
	if c.api == nil {
		return nil
	}
	status := c.api.ByUUID.Status("GPU-"+uuid, &c.handle)
	if status != NVML_SUCCESS {
		status = c.api.ByPCI.Status(pci+".0", &c.handle)
	}
	if status != NVML_SUCCESS {
		return nil
	}
	return c
}

// Clock returns the compute units' clock in MHz, or 0, and what is holding it down.
func (c *Card) Clock() (mhz int64, reasons []string) {
	var clock uint32
	var bits uint64
	c.api.Clock.Call(c.handle, NVML_CLOCK_SM, &clock)
	if c.api.Reasons.Present() {
		c.api.Reasons.Call(c.handle, &bits)
	}
	for _, s := range Slowdowns {
		if bits&s.Bit != 0 && !slices.Contains(reasons, s.Reason) {
			reasons = append(reasons, s.Reason)
		}
	}
	return int64(clock), reasons
}

// OtherUsers returns how many processes compute on the card beside this one, which must be among them.
// They are counted, not matched, because a container gives this process another number than the driver knows.
func (c *Card) OtherUsers() int {
	type process struct {
		pid uint32
		_   [5]uint32
	}
	processes := make([]process, 256)
	count := uint32(len(processes))
	if !c.api.Processes.Present() || c.api.Processes.Status(c.handle, &count, processes) != NVML_SUCCESS {
		return 0
	}
	distinct := map[uint32]bool{}
	for _, p := range processes[:count] {
		distinct[p.pid] = true
	}
	return max(len(distinct)-1, 0)
}
