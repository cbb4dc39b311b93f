package bench

import (
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/workload"
)

// maxKeptReference is the largest reference that is kept whole. A larger one is made again, in chunks, when needed.
const maxKeptReference = 4 << 30

// reference is the values that an output is held against, shared by all devices.
type reference struct {
	typ      workload.Type
	generate workload.Generator // nil once data is kept
	data     []byte
	first    int64 // the element that data starts with
	slack    []float32
	took     time.Duration
	typical  float64 // 0 until it is asked for
	from     *order  // the case whose output this is, if it is one
}

// get fills a piece with expected values, or points it at the kept ones.
func (ref *reference) get(piece *workload.Chunk) error {
	if ref.generate != nil {
		return ref.generate(piece)
	}
	size, lanes := ref.typ.PackedBytes(), int64(len(ref.typ.Lanes))
	piece.Data = ref.data[(piece.First-ref.first)*size:][:len(piece.Data)]
	if ref.slack != nil {
		piece.Slack = ref.slack[piece.First*lanes:]
	}
	return nil
}

// typicalSize returns the upper quartile of the sizes of a sample of the reals, zeros aside, or 1 if there is none.
func (ref *reference) typicalSize(count int64) float64 {
	if ref.typical > 0 {
		return ref.typical
	}
	var sizes []float64
	for i := range min(count, 1024) {
		piece := workload.Chunk{First: i, Data: make([]byte, ref.typ.PackedBytes())}
		if count > 1024 {
			piece.First = random.Stream(0).Below(i, count)
		}
		_ = ref.get(&piece) // the comparison will meet any error
		for _, lane := range ref.typ.Lanes {
			if size := math.Abs(lane.Kind.Value(piece.Data)); lane.Kind.Real() && size > 0 && size <= math.MaxFloat64 {
				sizes = append(sizes, size)
			}
			piece.Data = piece.Data[lane.Kind.Bytes():]
		}
	}
	if ref.typical = 1; len(sizes) > 0 {
		slices.Sort(sizes)
		ref.typical = sizes[(len(sizes)-1)*3/4]
	}
	return ref.typical
}

// copyTo is a generator of the reference's values.
func (ref *reference) copyTo(piece *workload.Chunk) error {
	kept := *piece
	err := ref.get(&kept)
	copy(piece.Data, kept.Data)
	return err
}

// reference returns the reference for an output that has an Expect function, computing it once.
func (r *run) reference(b workload.Buffer) (*reference, error) {
	key := r.key(b)
	if ref := r.engine.references[key]; ref != nil || b.Expect == nil {
		return ref, nil
	}
	ref := &reference{typ: b.Type, generate: b.Expect}
	if bytes := b.Count * b.Type.PackedBytes(); bytes <= maxKeptReference {
		r.doing("computing the reference", 0)
		start, lanes := time.Now(), int64(len(b.Type.Lanes))
		ref.generate, ref.data = nil, make([]byte, bytes)
		slack := sync.OnceValue(func() []float32 {
			ref.slack = make([]float32, b.Count*lanes)
			return ref.slack
		})
		if err := pieces(b.Type, workload.Chunk{Data: ref.data}, func(piece workload.Chunk) error {
			err := b.Expect(&piece)
			if piece.Slack != nil {
				copy(slack()[piece.First*lanes:], piece.Slack)
			}
			return err
		}); err != nil {
			return nil, err
		}
		ref.took = time.Since(start)
	}
	r.engine.references[key] = ref
	return ref, nil
}

// keepReferences forgets the references that none of the runs needs.
func (e *engine) keepReferences(runs []*run) {
	var freed int
	maps.DeleteFunc(e.references, func(key string, ref *reference) bool {
		if slices.ContainsFunc(runs, func(r *run) bool { return r.uses(key) }) {
			return false
		}
		freed += len(ref.data)
		return true
	})
	if freed > 4*chunkBytes {
		debug.FreeOSMemory() // or the next size's reference would join this one's in memory
	}
}

// compareChunk compares a chunk with a reference on all cores, and adds the wrong elements to wrong if that is not nil.
func compareChunk(rule match.Rule, ref *reference, got workload.Chunk, wrong match.Set) (total match.Result, err error) {
	var add func(int64)
	if wrong != nil {
		add = wrong.Add
	}
	var mu sync.Mutex
	err = pieces(rule.Type, got, func(piece workload.Chunk) error {
		want := piece
		if ref.generate != nil {
			want.Data = make([]byte, len(piece.Data))
		}
		if err := ref.get(&want); err != nil {
			return err
		}
		result := rule.Compare(want, piece.Data, add)
		mu.Lock()
		defer mu.Unlock()
		total.Add(result)
		return nil
	})
	return total, err
}

// compareOnHost downloads a buffer and compares it with a reference.
func (h *held) compareOnHost(rule match.Rule, ref *reference, wrong match.Set) (total match.Result, err error) {
	err = h.scan(func(c workload.Chunk) error {
		result, err := compareChunk(rule, ref, c, wrong)
		total.Add(result)
		return err
	})
	return total, err
}
