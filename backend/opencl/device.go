package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/driver/nvml"
)

type device struct {
	card
	context, queue uintptr
	spans          []span
}

// span is the events of the first and last command of one call of Time. With one command, last is 0.
type span struct{ first, last uintptr }

func (c card) open() (backend.Device, error) {
	defer dl.GuardSignals()()
	d := &device{card: c}
	var err error
	if d.context, err = create(d.CreateContext, nil, 1, &d.handle, nil, nil); err != nil {
		return nil, err
	}
	if d.queue, err = create(d.CreateCommandQueue, d.context, d.handle, cl.CL_QUEUE_PROFILING_ENABLE); err != nil {
		d.ReleaseContext.Call(d.context)
		return nil, err
	}
	return d, nil
}

func (d *device) Info() backend.Info { return d.info }

// Monitor implements [backend.MonitoredDevice].
func (d *device) Monitor() backend.Monitor {
	if !d.isNVIDIA() {
		return nil
	}
	if card := nvml.Open(d.info.UUID, d.info.PCI); card != nil {
		return card
	}
	return nil
}

func (d *device) Close() error {
	_, err := d.Finish()
	return errors.Join(err, call(d.ReleaseCommandQueue, d.queue), call(d.ReleaseContext, d.context))
}

func (d *device) Queue(commands ...backend.Command) error { return d.submit(commands, nil) }

func (d *device) Time(commands ...backend.Command) error {
	if len(commands) == 0 {
		return errors.New("there is no command to time")
	}
	var s span
	if err := d.submit(commands, &s); err != nil {
		d.release(s)
		return err
	}
	d.spans = append(d.spans, s)
	return nil
}

// submit queues commands, and notes their events in s if it is given.
func (d *device) submit(commands []backend.Command, s *span) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for i, command := range commands {
		if err := command.Check(d.info); err != nil {
			return err
		}
		var event *uintptr
		switch {
		case s != nil && i == 0:
			event = &s.first
		case s != nil && i == len(commands)-1:
			event = &s.last
		}
		if err := d.enqueue(command, event); err != nil {
			return d.classify(err)
		}
	}
	return d.classify(call(d.Flush, d.queue))
}

func (d *device) enqueue(command backend.Command, event *uintptr) error {
	const blocking = 1
	switch c := command.(type) {
	case backend.Launch:
		return c.Kernel.(*kernel).launch(c.Geometry, c.Args, event)
	case backend.Upload:
		return call(d.EnqueueWriteBuffer, d.queue, handle(c.To), blocking, c.Offset, len(c.From), c.From, 0, nil, event)
	case backend.Download:
		return call(d.EnqueueReadBuffer, d.queue, handle(c.From), blocking, c.Offset, len(c.To), c.To, 0, nil, event)
	case backend.Copy:
		return call(d.EnqueueCopyBuffer, d.queue, handle(c.From), handle(c.To), 0, 0, c.From.Bytes(), 0, nil, event)
	}
	return fmt.Errorf("unknown command %T", command)
}

// classify tells a refused command from a dead device. NVIDIA answers
// CL_OUT_OF_RESOURCES for both; only a dead device also fails to finish.
func (d *device) classify(err error) error {
	var failed *backend.Error
	if !errors.As(err, &failed) || failed.Kind != nil {
		return err
	}
	if lost := d.wait(); lost != nil {
		return lost
	}
	if failed.Code == cl.CL_OUT_OF_RESOURCES {
		failed.Kind = backend.ErrOutOfMemory
		if failed.Call == d.EnqueueNDRangeKernel.Name {
			failed.Kind, failed.Meaning = backend.ErrCannotLaunch, "too many registers or too much local memory for this local size"
		}
	}
	return err
}

// wait waits for the queue. Its status is the only sign of a fault: the faulted command's event reads "complete".
func (d *device) wait() error {
	err := call(d.card.Finish, d.queue)
	var failed *backend.Error
	if errors.As(err, &failed) && failed.Kind == nil {
		failed.Kind, failed.Meaning = backend.ErrLost, "usually an illegal memory access"
	}
	return err
}

func (d *device) Finish() ([]time.Duration, error) {
	spans := d.spans
	d.spans = nil
	defer d.release(spans...)
	if err := d.wait(); err != nil {
		return nil, err
	}
	times := make([]time.Duration, len(spans))
	for i, s := range spans {
		var start, end int64
		if err := errors.Join(
			call(d.GetEventProfilingInfo, s.first, cl.CL_PROFILING_COMMAND_START, 8, &start, nil),
			call(d.GetEventProfilingInfo, cmp.Or(s.last, s.first), cl.CL_PROFILING_COMMAND_END, 8, &end, nil),
		); err != nil {
			return nil, err
		}
		times[i] = time.Duration(end - start)
	}
	return times, nil
}

func (d *device) release(spans ...span) {
	for _, s := range spans {
		for _, event := range []uintptr{s.first, s.last} {
			if event != 0 {
				d.ReleaseEvent.Call(event)
			}
		}
	}
}

type buffer struct {
	device *device
	memory uintptr
	bytes  int64
}

func handle(b backend.Buffer) uintptr { return b.(*buffer).memory }

func (d *device) Alloc(bytes int64) (backend.Buffer, error) {
	return d.alloc(bytes, cl.CL_MEM_READ_WRITE)
}

func (d *device) alloc(bytes int64, flags int) (backend.Buffer, error) {
	if bytes > d.info.MaxAllocBytes {
		return nil, fmt.Errorf("%w: %d bytes is over the largest allocation, %d", backend.ErrOutOfMemory, bytes, d.info.MaxAllocBytes)
	}
	memory, err := create(d.CreateBuffer, d.context, flags, bytes, nil)
	if err != nil {
		return nil, d.classify(err)
	}
	return &buffer{d, memory, bytes}, nil
}

// AllocPinned maps a buffer that the driver keeps on the host, which is OpenCL's way to page-locked memory.
func (d *device) AllocPinned(bytes int64) (memory []byte, free func(), err error) {
	b, err := d.alloc(bytes, cl.CL_MEM_READ_WRITE|cl.CL_MEM_ALLOC_HOST_PTR)
	if err != nil {
		return nil, nil, err
	}
	host, err := create(d.EnqueueMapBuffer, d.queue, handle(b), 1, cl.CL_MAP_READ|cl.CL_MAP_WRITE, 0, bytes, 0, nil, nil)
	if err != nil {
		b.Free()
		return nil, nil, d.classify(err)
	}
	return dl.View[byte](host, int(bytes)), func() {
		d.EnqueueUnmapMemObject.Call(d.queue, handle(b), host, 0, nil, nil)
		d.card.Finish.Call(d.queue)
		b.Free()
	}, nil
}

func (b *buffer) Bytes() int64 { return b.bytes }

func (b *buffer) Slice(offset, bytes int64) (backend.Buffer, error) {
	if err := backend.CheckRange(b, offset, bytes); err != nil {
		return nil, err
	}
	memory, err := create(b.device.CreateSubBuffer, b.memory, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, []int64{offset, bytes})
	if err != nil {
		return nil, b.device.classify(err)
	}
	return &buffer{b.device, memory, bytes}, nil
}

func (b *buffer) Free() {
	if b.memory != 0 {
		b.device.ReleaseMemObject.Call(b.memory)
		b.memory = 0
	}
}
