package bench

import (
	"bytes"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// storeTotal adds up each lane of a buffer into its total, which is then judged like any other output.
func storeTotal(total, of *held, poison byte) error {
	sums := make([]float64, len(of.Type.Lanes))
	err := of.scan(func(c workload.Chunk) error {
		for data := c.Data; len(data) > 0; {
			for i, lane := range of.Type.Lanes {
				size := lane.Kind.Bytes()
				if unwritten := of.Partial && of.Fill == nil && int64(bytes.Count(data[:size], []byte{poison})) == size; !unwritten {
					sums[i] += lane.Kind.Value(data)
				}
				data = data[size:]
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return total.station.Queue(backend.Upload{To: total.view, From: backend.Bytes(sums)})
}
