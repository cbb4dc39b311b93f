package bench

import (
	"bytes"
	"encoding/binary"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/results"
)

// guardBytes returns the size of the zone on each side of a buffer. It holds the overrun of a whole group of 1024 work-items.
func (e *engine) guardBytes() int64 {
	if e.settings.Checker {
		return 0
	}
	return 16 * backend.SliceAlignment
}

// guardPattern returns the contents of a buffer's guards. They differ between
// buffers, so that copying one's guard into another's shows. The first pattern
// is a NaN, which spoils what is computed from it; the second is an ordinary
// number, which any arithmetic in place changes.
func guardPattern(buffer int, second bool, size int64) []byte {
	word := 0x7ff85a31 + uint32(buffer)*0x0101
	if second {
		word = 0x4049a5c7 + uint32(buffer)*0x0101
	}
	return bytes.Repeat(binary.LittleEndian.AppendUint32(nil, word), int(size/4))
}

func (h *held) setGuards(pattern []byte) error {
	if h.pattern = pattern; h.guard == 0 {
		return nil
	}
	return h.station.Queue(backend.Upload{To: h.whole, From: pattern}, backend.Upload{To: h.whole, Offset: h.guard + h.Bytes(), From: pattern})
}

// checkGuards returns a mistake for each guard that no longer holds its pattern.
func (h *held) checkGuards() ([]Mistake, error) {
	pattern := h.pattern
	if h.guard == 0 {
		return nil, nil
	}
	var mistakes []Mistake
	got := make([]byte, h.guard)
	for _, offset := range []int64{-h.guard, h.Bytes()} { // from the buffer's start
		if err := h.station.Queue(backend.Download{To: got, From: h.whole, Offset: h.guard + offset}); err != nil {
			return nil, err
		}
		if bytes.Equal(got, pattern) {
			continue
		}
		// Elements are counted from a whole one at or before the guard's start.
		stride, origin := h.Type.Stride, h.Count
		if offset < 0 {
			origin = -backend.CeilDiv(h.guard, stride)
		}
		changed := match.NewSet(h.guard/stride + 2)
		for i := range got {
			if got[i] != pattern[i] {
				changed.Add((offset + int64(i) - origin*stride) / stride)
			}
		}
		m := newMistake(results.OutOfBoundsWrite, h.Buffer, changed)
		m.First, m.Last = m.First+origin, m.Last+origin
		if at := m.First*stride - offset; at >= 0 && at+stride <= h.guard {
			m.Actual = formatElement(h.Type, h.Type.Pack(got[at:at+stride]))
		}
		mistakes = append(mistakes, m)
	}
	return mistakes, nil
}
