package load

import "github.com/twinbench/twinbench/backend"

// Simulator returns the device as a simulated one, or nil if it is not.
func (d *Device) Simulator() backend.SimulatedDevice {
	simulator, _ := d.Device.(backend.SimulatedDevice)
	return simulator
}

// GuardBytes returns the size of each of the buffer's guards. On a simulator they would only hide an overrun.
func (b *Buffer) GuardBytes() int64 {
	if b.device.Simulator() != nil {
		return 0
	}
	return b.Key.GuardBytes
}
