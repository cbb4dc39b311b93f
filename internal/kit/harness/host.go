package harness

import (
	"encoding/binary"

	"github.com/twinbench/twinbench/backend"
)

// A simulator would interpret the harness's kernels, and take their poison for data. So the host does their work.

// hashOnHost gives what the kernel hash does.
func hashOnHost(device backend.Device, b backend.Buffer) (uint64, error) {
	const pieceBytes = 1 << 20
	var low, high uint32
	var position uint64
	add := func(word uint64) {
		z := scramble(word, position)
		low += uint32(z)
		high += uint32(z >> 32)
		position++
	}
	piece := make([]byte, min(pieceBytes, b.Bytes()))
	var rest []byte
	for offset := int64(0); offset < b.Bytes(); offset += pieceBytes {
		rest = piece[:min(pieceBytes, b.Bytes()-offset)]
		if err := device.Queue(backend.Download{To: rest, From: b, Offset: offset}); err != nil {
			return 0, err
		}
		for ; len(rest) >= 8; rest = rest[8:] {
			add(binary.LittleEndian.Uint64(rest))
		}
	}
	var tail uint64
	for _, value := range rest {
		tail = tail<<8 | uint64(value)
	}
	add(tail)
	return uint64(high)<<32 | uint64(low), nil
}

func scramble(word, position uint64) uint64 {
	z := word + (position+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
