package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cu"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/driver/nvml"
)

type device struct {
	card
	context, stream uintptr
	events          []uintptr // start and end of each timed span, reused after Finish
	spans           int
}

func (c card) open() (backend.Device, error) {
	d := &device{card: c}
	if err := d.call(d.PrimaryCtxRetain, &d.context, c.handle); err != nil {
		return nil, err
	}
	defer d.enter()()
	if err := d.call(d.StreamCreate, &d.stream, cu.CU_STREAM_NON_BLOCKING); err != nil {
		d.PrimaryCtxRelease.Call(c.handle)
		return nil, err
	}
	return d, nil
}

// enter makes the device's context current on a thread that the goroutine keeps until leave is called.
func (d *device) enter() (leave func()) {
	runtime.LockOSThread()
	d.CtxSetCurrent.Call(d.context) // if this fails, so does the call that follows
	return runtime.UnlockOSThread
}

func (d *device) Info() backend.Info { return d.info }

// Monitor implements [backend.MonitoredDevice].
func (d *device) Monitor() backend.Monitor {
	if card := nvml.Open(d.info.UUID, d.info.PCI); card != nil {
		return card
	}
	return nil
}

func (d *device) Close() error {
	defer d.enter()()
	for _, event := range d.events {
		d.EventDestroy.Call(event)
	}
	return errors.Join(d.call(d.StreamDestroy, d.stream), d.call(d.PrimaryCtxRelease, d.handle))
}

func (d *device) Queue(commands ...backend.Command) error { return d.submit(commands, nil) }

func (d *device) Time(commands ...backend.Command) error {
	defer d.enter()()
	if len(commands) == 0 {
		return errors.New("there is no command to time")
	}
	for len(d.events) < 2*(d.spans+1) {
		var event uintptr
		if err := d.call(d.EventCreate, &event, 0); err != nil {
			return err
		}
		d.events = append(d.events, event)
	}
	if err := d.submit(commands, d.events[2*d.spans:]); err != nil {
		return err
	}
	d.spans++
	return nil
}

// submit queues commands, between two events if they are given.
func (d *device) submit(commands []backend.Command, events []uintptr) (err error) {
	defer d.enter()()
	var host runtime.Pinner
	var wait bool
	defer func() {
		if wait {
			err = cmp.Or(err, d.call(d.CtxSynchronize))
		}
		host.Unpin()
	}()
	hold := func(memory []byte) []byte {
		host.Pin(&memory[0])
		wait = true
		return memory
	}
	if events != nil {
		if err := d.call(d.EventRecord, events[0], d.stream); err != nil {
			return err
		}
	}
	for _, command := range commands {
		if err := command.Check(d.info); err != nil {
			return err
		}
		switch c := command.(type) {
		case backend.Launch:
			err = c.Kernel.(*kernel).launch(c.Geometry, c.Args)
		case backend.Upload:
			err = d.call(d.MemcpyHtoDAsync, address(c.To, c.Offset), hold(c.From), len(c.From), d.stream)
		case backend.Download:
			err = d.call(d.MemcpyDtoHAsync, hold(c.To), address(c.From, c.Offset), len(c.To), d.stream)
		case backend.Copy:
			err = d.call(d.MemcpyDtoDAsync, address(c.To, 0), address(c.From, 0), c.From.Bytes(), d.stream)
		default:
			err = fmt.Errorf("unknown command %T", command)
		}
		if err != nil {
			return err
		}
	}
	if events != nil {
		return d.call(d.EventRecord, events[1], d.stream)
	}
	return nil
}

func (d *device) Finish() ([]time.Duration, error) {
	defer d.enter()()
	times := make([]time.Duration, d.spans)
	d.spans = 0
	// Waiting for the context, not just the stream, also flushes what kernels printed.
	if err := d.call(d.CtxSynchronize); err != nil {
		return nil, err
	}
	for i := range times {
		var ms float32
		if err := d.call(d.EventElapsedTime, &ms, d.events[2*i], d.events[2*i+1]); err != nil {
			return nil, err
		}
		times[i] = time.Duration(math.Round(float64(ms) * float64(time.Millisecond)))
	}
	return times, nil
}

type buffer struct {
	device  *device
	address uint64
	bytes   int64
	owned   bool // false for a view
}

func address(b backend.Buffer, offset int64) uint64 { return b.(*buffer).address + uint64(offset) }

func (d *device) Alloc(bytes int64) (backend.Buffer, error) {
	defer d.enter()()
	b := &buffer{device: d, bytes: bytes, owned: true}
	if err := d.call(d.MemAlloc, &b.address, bytes); err != nil {
		return nil, err
	}
	return b, nil
}

func (d *device) AllocPinned(bytes int64) (memory []byte, free func(), err error) {
	defer d.enter()()
	var host uintptr
	if err := d.call(d.MemAllocHost, &host, bytes); err != nil {
		return nil, nil, err
	}
	return dl.View[byte](host, int(bytes)), func() {
		defer d.enter()()
		d.MemFreeHost.Call(host)
	}, nil
}

func (b *buffer) Bytes() int64 { return b.bytes }

func (b *buffer) Slice(offset, bytes int64) (backend.Buffer, error) {
	if err := backend.CheckRange(b, offset, bytes); err != nil {
		return nil, err
	}
	return &buffer{device: b.device, address: address(b, offset), bytes: bytes}, nil
}

func (b *buffer) Free() {
	if b.owned {
		defer b.device.enter()()
		b.device.MemFree.Call(b.address)
		b.owned = false
	}
}
