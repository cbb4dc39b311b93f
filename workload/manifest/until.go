package manifest

import (
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// readElements is how many elements a condition downloads at a time, so that a sum over flags is not slow.
const readElements = 4096

// condition compiles a loop's until, and returns the function that tests it on the buffers as they are now.
// A swapped buffer's name means what it meant to the kernels of the pass.
func (s scope) condition(until *expression, w *walk) func() bool {
	var failure error // of the device, which must reach the caller as it is
	reader := func(b workload.Buffer, index formula.Index) func(*formula.State) []byte {
		var held workload.Chunk
		size := b.Type.PackedBytes()
		return func(state *formula.State) []byte {
			i := index(state)
			if i < 0 || i >= b.Count {
				abort.Fail("%s[%d] is outside its %d elements", b.Name, i, b.Count)
			}
			if first := i - i%readElements; held.Data == nil || held.First != first {
				held = workload.Chunk{First: first, Data: make([]byte, size*min(readElements, b.Count-first))}
				failure = w.runner.Read(b.Name, held)
			}
			if failure != nil {
				abort.Fail("%w", failure)
			}
			return held.Data[(i-held.First)*size:]
		}
	}
	lookup := func(path []string, index formula.Index) (formula.Value, error) {
		arg := s.argument(path[0])
		if index == nil || arg == nil || !arg.isBuffer() {
			return s.lookup(path, index)
		}
		b := w.job.Buffer(s.turn.swapped(arg.name))
		return readLane(b.Type, path, noComponent, reader(b, index))
	}
	var value func(*formula.State) float64
	s.within(until, func() { value = until.Compile(formula.Scope{Lookup: lookup, Sums: true}).Number() })
	return func() (holds bool) {
		err := abort.Try(func() { holds = value(new(formula.State)) != 0 })
		if failure != nil {
			abort.Fail("%w", failure)
		}
		if err != nil {
			abort.Fail("%w", s.placed(until, err))
		}
		return holds
	}
}
