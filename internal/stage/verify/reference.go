package verify

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/internal/kit/chunk"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/workload"
)

// maxKeptReference is the largest reference that is kept whole. A larger one is made again, in chunks, when needed.
const maxKeptReference = 4 << 30

// reference is the values that an output is held against, shared by all devices.
type reference struct {
	typ       workload.Type
	generate  workload.Generator // nil once data is kept
	data      []byte
	first     int64 // the element that data starts with
	slack     []float32
	took      time.Duration
	typical   float64                // 0 until it is asked for
	precedent *observation.Precedent // the trial whose output this is, if it is one
}

// computeReference calls an output's Expect function on all cores, and keeps the values.
func computeReference(b workload.Buffer) (*reference, error) {
	start := time.Now()
	lanes := int64(len(b.Type.Lanes))
	ref := &reference{typ: b.Type, data: make([]byte, b.Count*b.Type.PackedBytes())}
	makeSlack := sync.OnceFunc(func() { ref.slack = make([]float32, b.Count*lanes) })
	err := chunk.Pieces(b.Type, workload.Chunk{Data: ref.data}, func(piece workload.Chunk) error {
		err := b.Expect(&piece)
		if piece.Slack != nil {
			makeSlack()
			copy(ref.slack[piece.First*lanes:], piece.Slack)
		}
		return err
	})
	ref.took = time.Since(start)
	return ref, err
}

// get fills a piece with expected values, or points it at the kept ones.
func (ref *reference) get(piece *workload.Chunk) error {
	if ref.generate != nil {
		return ref.generate(piece)
	}
	start := (piece.First - ref.first) * ref.typ.PackedBytes()
	piece.Data = ref.data[start:][:len(piece.Data)]
	if ref.slack != nil {
		piece.Slack = ref.slack[piece.First*int64(len(ref.typ.Lanes)):]
	}
	return nil
}

// copyTo is a generator of the reference's values.
func (ref *reference) copyTo(piece *workload.Chunk) error {
	kept := *piece
	err := ref.get(&kept)
	copy(piece.Data, kept.Data)
	return err
}

// typicalSize returns the upper quartile of the sizes of a sample of the reals, zeros aside, or 1 if there is none.
func (ref *reference) typicalSize(count int64) float64 {
	const sample = 1024
	if ref.typical > 0 {
		return ref.typical
	}
	var sizes []float64
	for i := range min(count, sample) {
		piece := workload.Chunk{First: i, Data: make([]byte, ref.typ.PackedBytes())}
		if count > sample {
			piece.First = random.Stream(0).Below(i, count)
		}
		_ = ref.get(&piece) // the comparison will meet any error
		for _, lane := range ref.typ.Lanes {
			size := math.Abs(lane.Kind.Value(piece.Data))
			if lane.Kind.Real() && size > 0 && size <= math.MaxFloat64 {
				sizes = append(sizes, size)
			}
			piece.Data = piece.Data[lane.Kind.Bytes():]
		}
	}
	ref.typical = 1
	if len(sizes) > 0 {
		slices.Sort(sizes)
		ref.typical = sizes[(len(sizes)-1)*3/4]
	}
	return ref.typical
}
