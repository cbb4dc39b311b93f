package cuda

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/dl"
)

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
