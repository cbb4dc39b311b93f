package fake

import (
	"hash/fnv"

	"github.com/twinbench/twinbench/backend"
)

// kernels holds the harness's kernels, and "store", which sets each int of a buffer to a value.
var kernels = map[string]func(args []backend.Arg){
	"empty":   func([]backend.Arg) {},
	"gate":    func([]backend.Arg) {},
	"address": func([]backend.Arg) {},
	"fill": func(args []backend.Arg) {
		data := memory(args[0].Buffer)
		data[0] = args[2].Value[0]
		for filled := 1; filled < len(data); filled *= 2 {
			copy(data[filled:], data[:filled])
		}
	},
	"hash": func(args []backend.Arg) {
		h := fnv.New64a()
		h.Write(memory(args[0].Buffer))
		copy(memory(args[2].Buffer), h.Sum(nil))
	},
	"store": func(args []backend.Arg) {
		values := backend.Values[int32](memory(args[0].Buffer))
		for i := range values {
			values[i] = backend.Values[int32](args[1].Value)[0]
		}
	},
}
