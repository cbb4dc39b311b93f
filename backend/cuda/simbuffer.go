package cuda

import (
	"bytes"
	"fmt"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/sim"
)

// simBuffer is some or all of one of the simulator's allocations.
type simBuffer struct {
	*sim.Allocation
	offset, bytes int64
	owned         bool // false for a view
}

func (s *simulator) Alloc(bytes int64) (backend.Buffer, error) {
	if bytes > s.info.MaxAllocBytes {
		return nil, fmt.Errorf("%w: %d bytes are over the simulator's %d",
			backend.ErrOutOfMemory, bytes, s.info.MaxAllocBytes)
	}
	allocation, err := s.machine.Alloc("a buffer", bytes)
	if err != nil {
		return nil, err
	}
	return &simBuffer{Allocation: allocation, bytes: bytes, owned: true}, nil
}

func (s *simulator) AllocPinned(bytes int64) (memory []byte, free func(), err error) {
	return make([]byte, bytes), func() {}, nil
}

// Address implements [backend.SimulatedDevice].
func (s *simulator) Address(b backend.Buffer) uint64 { return b.(*simBuffer).pointer() }

// HasPoison implements [backend.SimulatedDevice].
func (s *simulator) HasPoison(buffer backend.Buffer) bool {
	b := buffer.(*simBuffer)
	first, err := b.FirstUnwritten(b.offset, b.bytes)
	return err != nil || first >= 0
}

func (b *simBuffer) pointer() uint64 { return b.Address() + uint64(b.offset) }

func (b *simBuffer) Bytes() int64 { return b.bytes }

func (b *simBuffer) Slice(offset, bytes int64) (backend.Buffer, error) {
	if err := backend.CheckRange(b, offset, bytes); err != nil {
		return nil, err
	}
	return &simBuffer{Allocation: b.Allocation, offset: b.offset + offset, bytes: bytes}, nil
}

func (b *simBuffer) Free() {
	if b.owned {
		b.Allocation.Free()
	}
}

func (b *simBuffer) copyFrom(source *simBuffer, bytes int64) error {
	return b.Copy(b.offset, source.Allocation, source.offset, bytes)
}

// poison leaves alone the pieces that hold the value already, so that the system need not back a buffer of zeros.
func (b *simBuffer) poison(value byte) error {
	const pieceBytes = 64 << 10
	want := bytes.Repeat([]byte{value}, int(min(pieceBytes, b.bytes)))
	present := make([]byte, len(want))
	for done := int64(0); done < b.bytes; done += pieceBytes {
		n := min(pieceBytes, b.bytes-done)
		if err := b.Read(b.offset+done, present[:n]); err != nil {
			return err
		}
		if bytes.Equal(present[:n], want[:n]) {
			continue
		}
		if err := b.Write(b.offset+done, want[:n]); err != nil {
			return err
		}
	}
	return b.Mark(b.offset, b.bytes, false)
}
