package inspect

import (
	"cmp"
	"fmt"

	"github.com/twinbench/twinbench/internal/program/cudart"
)

var directions = map[cudart.Direction]string{
	cudart.HostToHost: "cudaMemcpyHostToHost", cudart.HostToDevice: "cudaMemcpyHostToDevice",
	cudart.DeviceToHost: "cudaMemcpyDeviceToHost", cudart.DeviceToDevice: "cudaMemcpyDeviceToDevice",
}

func (i *inspector) explainDirection(e *Entry, call *cudart.Call) {
	c, asked := call.Copy, directions[call.Copy.Asked]
	if c.Fill || asked == "" {
		return
	}
	var origin string
	spell := func(side cudart.Side) (text string, onDevice bool) {
		if side.In == nil || side.In.OnHost() {
			return "the host's memory", false
		}
		b := i.hostBuffer(side.In)
		origin = cmp.Or(origin, b.origin)
		return "the device's " + b.name, true
	}
	to, toDevice := spell(c.To)
	from, fromDevice := spell(c.From)
	if call.Error == cudart.Success { // as it does between two of the device's buffers
		i.report.note("%s says %s, but copies from %s to %s", e.Subject, asked, from, to)
		return
	}
	m := failedCall(call)
	m.Cause, m.Origin = fmt.Sprintf("it fails with %s, and copies nothing", call.Error), origin
	e.add(m)
	sides := fmt.Sprintf("it says %s, but its destination (the first pointer) is %s, and its source is %s",
		asked, to, from)
	stray, address := straySide(c)
	switch {
	case stray != "" && address == 0:
		e.cause("it says %s, but its %s is a null pointer", asked, stray)
		e.possibly("a cudaMalloc is missing, failed, or set a copy of that pointer")
	case toDevice != fromDevice && (c.Asked == cudart.HostToDevice || c.Asked == cudart.DeviceToHost):
		e.cause("the copy is the wrong way round: %s", sides)
	case stray != "":
		e.cause("it says %s, but its %s is not the device's memory", asked, stray)
		e.possibly("the direction is wrong, or that pointer is not from cudaMalloc, or has an & before it")
	default:
		e.cause("the copy has the wrong direction: %s", sides)
	}
}

// straySide names the side of a copy that its direction takes for the device's memory, and that is none, or returns "".
func straySide(c *cudart.Copy) (name string, address uint64) {
	between := c.Asked == cudart.DeviceToDevice
	switch {
	case c.To.In == nil && (between || c.Asked == cudart.HostToDevice):
		return "destination (the first pointer)", c.To.Address
	case c.From.In == nil && (between || c.Asked == cudart.DeviceToHost):
		return "source", c.From.Address
	}
	return "", 0
}
