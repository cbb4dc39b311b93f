// Package chunk walks a buffer's elements in parts: chunks, which are copied to or
// from a device at once, and their pieces, which one core generates or compares at once.
package chunk

import (
	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/workload"
)

const (
	chunkBytes = 16 << 20
	pieceBytes = 64 << 10
)

// elementsIn returns how many whole elements make about so many bytes.
// It is a multiple of 64, so that no two pieces share a word of a match.Set.
func elementsIn(bytes int64, t workload.Type) int64 { return max(bytes/t.Stride/64, 1) * 64 }

// Each calls visit for each chunk of a buffer in order, with memory for its packed elements.
func Each(b workload.Buffer, visit func(workload.Chunk) error) error {
	step, size := elementsIn(chunkBytes, b.Type), b.Type.PackedBytes()
	memory := make([]byte, min(step, b.Count)*size)
	for first := int64(0); first < b.Count; first += step {
		count := min(step, b.Count-first)
		if err := visit(workload.Chunk{First: first, Data: memory[:count*size]}); err != nil {
			return err
		}
	}
	return nil
}

// Pieces calls visit for each piece of a chunk, on all cores.
func Pieces(t workload.Type, c workload.Chunk, visit func(workload.Chunk) error) error {
	size := t.PackedBytes()
	return parallel.For(int64(len(c.Data))/size, elementsIn(pieceBytes, t), func(lo, hi int64) error {
		return visit(workload.Chunk{First: c.First + lo, Data: c.Data[lo*size : hi*size]})
	})
}

// Generate makes a buffer's contents on all cores, and calls visit for each chunk in order.
func Generate(b workload.Buffer, contents workload.Generator, visit func(workload.Chunk) error) error {
	return Each(b, func(c workload.Chunk) error {
		err := Pieces(b.Type, c, func(piece workload.Chunk) error { return contents(&piece) })
		if err != nil {
			return err
		}
		return visit(c)
	})
}
