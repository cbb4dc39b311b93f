package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/parallel"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

const (
	chunkBytes = 16 << 20 // copied to or from a device at once
	pieceBytes = 64 << 10 // generated or compared by one core at once
)

// held is a buffer on a device. It stays from case to case while its key is in use.
type held struct {
	workload.Buffer
	station     *station
	whole, view backend.Buffer // with and without the guards
	guard       int64
	pattern     []byte         // in the guards
	initial     backend.Buffer // what it is restored from, if it is
	want        backend.Buffer // the reference, where that fits
	inputHash   uint64
	damaged     bool // a kernel changed this input

	passed           map[uint64]match.Result    // outputs already found right, by hash
	agreed           map[[2]uint64]match.Result // outputs already found to agree with a baseline's, by their hashes
	upload, download time.Duration
}

// restored reports whether a buffer gets its first contents back before each launch.
func restored(b workload.Buffer) bool { return b.Fill != nil && b.Role != workload.In }

// key identifies a buffer's shape, contents and right answer.
func (r *run) key(b workload.Buffer) string {
	return fmt.Sprint(r.Origin, "|", r.Case.Size, "|", r.Case.Seed, "|", r.job.Key, "|", b.Key, "|", b.Name, "|", b.Type.Name, "|", b.Count,
		b.Role, b.Tolerance, b.Partial, b.Unordered, r.Case.Math, r.engine.settings.Checker)
}

func (r *run) buffer(name string) *held {
	return r.buffers[slices.IndexFunc(r.buffers, func(h *held) bool { return h.Name == name })]
}

// load puts the run's buffers on the device, unless they are there, and builds its commands.
func (r *run) load() error {
	r.doing("preparing the buffers", 0)
	r.buffers = nil
	var upload time.Duration
	for _, b := range r.job.Buffers {
		key := r.key(b)
		h := r.station.buffers[key]
		if h == nil {
			h = &held{Buffer: b, station: r.station, guard: r.engine.guardBytes(),
				passed: map[uint64]match.Result{}, agreed: map[[2]uint64]match.Result{}}
			if err := h.allocate(); err != nil {
				h.free()
				return fmt.Errorf("%s: %w", b.Name, err)
			}
			r.station.buffers[key] = h
		}
		r.buffers, upload = append(r.buffers, h), upload+h.upload
	}
	r.row().UploadUS = results.Figure{Value: microseconds(upload), Valid: upload > 0}
	return r.buildCommands()
}

func (h *held) allocate() (err error) {
	s := h.station
	if h.whole, err = s.Alloc(h.Bytes() + 2*h.guard); err != nil {
		return err
	}
	if h.view = h.whole; h.guard > 0 {
		if h.view, err = h.whole.Slice(h.guard, h.Bytes()); err != nil {
			return err
		}
	}
	// Touching it makes a driver that allocates on first use do so now, outside the upload's time.
	if err := s.Queue(s.harness.Fill(h.view, 0)); err != nil {
		return err
	}
	if _, err := s.Finish(); err != nil || h.Fill == nil {
		return err
	}
	if h.upload, err = h.write(h.view, h.Fill); err != nil {
		return err
	}
	if !restored(h.Buffer) {
		h.inputHash, err = s.harness.Hash(h.view)
		return err
	}
	if h.initial, err = s.Alloc(h.Bytes()); err != nil {
		return err
	}
	return s.Queue(backend.Copy{To: h.initial, From: h.view})
}

func (h *held) free() {
	for _, b := range []backend.Buffer{h.want, h.initial, h.view} {
		if b != nil {
			b.Free()
		}
	}
	if h.whole != nil && h.whole != h.view {
		h.whole.Free()
	}
}

// elementsIn returns how many whole elements make about so many bytes, as a multiple of 64 for [match.Set].
func elementsIn(bytes int64, t workload.Type) int64 { return max(bytes/t.Stride/64, 1) * 64 }

// chunks calls visit for each chunk of a buffer in order, with memory for its packed elements.
func chunks(b workload.Buffer, visit func(workload.Chunk) error) error {
	step, size := elementsIn(chunkBytes, b.Type), b.Type.PackedBytes()
	memory := make([]byte, min(step, b.Count)*size)
	for first := int64(0); first < b.Count; first += step {
		if err := visit(workload.Chunk{First: first, Data: memory[:min(step, b.Count-first)*size]}); err != nil {
			return err
		}
	}
	return nil
}

// pieces calls visit for parts of a chunk, on all cores.
func pieces(t workload.Type, c workload.Chunk, visit func(workload.Chunk) error) error {
	size := t.PackedBytes()
	return parallel.For(int64(len(c.Data))/size, elementsIn(pieceBytes, t), func(lo, hi int64) error {
		return visit(workload.Chunk{First: c.First + lo, Data: c.Data[lo*size : hi*size]})
	})
}

// generate makes a buffer's contents on all cores, and calls visit for each chunk in order.
func generate(b workload.Buffer, contents workload.Generator, visit func(workload.Chunk) error) error {
	return chunks(b, func(c workload.Chunk) error {
		if err := pieces(b.Type, c, func(piece workload.Chunk) error { return contents(&piece) }); err != nil {
			return err
		}
		return visit(c)
	})
}

// write fills a buffer of h's shape, and returns the time spent uploading.
func (h *held) write(to backend.Buffer, contents workload.Generator) (took time.Duration, err error) {
	err = generate(h.Buffer, contents, func(c workload.Chunk) error {
		data, start := h.Type.Unpack(c.Data), time.Now()
		defer func() { took += time.Since(start) }()
		return h.station.Queue(backend.Upload{To: to, Offset: c.First * h.Type.Stride, From: data})
	})
	return took, err
}

// read fills a chunk from the device.
func (h *held) read(c workload.Chunk) error {
	data, padded := c.Data, h.Type.Stride != h.Type.PackedBytes()
	if padded {
		data = make([]byte, int64(len(c.Data))/h.Type.PackedBytes()*h.Type.Stride)
	}
	err := h.station.Queue(backend.Download{To: data, From: h.view, Offset: c.First * h.Type.Stride})
	if padded {
		copy(c.Data, h.Type.Pack(data))
	}
	return err
}

// scan downloads the buffer in chunks and calls visit for each, in order.
func (h *held) scan(visit func(workload.Chunk) error) error {
	var took time.Duration
	defer func() { h.download = took }()
	return chunks(h.Buffer, func(c workload.Chunk) error {
		start := time.Now()
		if err := h.read(c); err != nil {
			return err
		}
		took += time.Since(start)
		return visit(c)
	})
}

// snapshot downloads the whole buffer, packed.
func (h *held) snapshot() ([]byte, error) {
	data := make([]byte, 0, h.Count*h.Type.PackedBytes())
	err := h.scan(func(c workload.Chunk) error {
		data = append(data, c.Data...)
		return nil
	})
	return data, err
}
