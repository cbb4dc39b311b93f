package verify

import (
	"context"

	"github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/workload"
)

// readKept returns, as an output's reference, what an earlier run kept of it.
func (v *Verifier) readKept(ctx context.Context, b workload.Buffer) (*reference, error) {
	path, err := v.options.Against(v.job.Key(b.Name))
	if err != nil {
		return nil, err
	}
	data, err := readArray(path, b)
	if err != nil {
		return nil, err
	}
	ref := outputReference(b, data)
	ref.keptIn = path
	if b.Expect == nil || b.Prepare != nil || b.Tolerance.Typical == 0 {
		return ref, nil
	}
	// The formula still knows how its terms round. Each run may be off by that much, on opposite sides.
	expected, err := v.expected(ctx, b)
	if err != nil {
		return nil, err
	}
	ref.slack = expected.slack
	for i, slack := range ref.slack {
		ref.slack[i] = min(2*slack, maxSlack)
		if slack > maxSlack {
			ref.slack[i] = 0
		}
	}
	return ref, nil
}

// holdForKeeping downloads the first launch's outputs, unless the store has kept their like already.
func (v *Verifier) holdForKeeping() error {
	for _, o := range v.outputs {
		if v.options.Keep == nil || o.Unordered || v.store.kept[v.options.Keep(o.Key)] {
			continue
		}
		data, err := o.Snapshot()
		if err != nil {
			return err
		}
		o.toKeep = data
	}
	return nil
}

// Keep stores the outputs of a job that has passed, for a later run to be held against.
func (v *Verifier) Keep() error {
	for _, o := range v.outputs {
		if o.toKeep == nil || v.store.kept[v.options.Keep(o.Key)] {
			continue
		}
		path := v.options.Keep(o.Key)
		whole := func(visit func(workload.Chunk) error) error { return visit(workload.Chunk{Data: o.toKeep}) }
		if err := writeArray(path, o.Buffer.Buffer, whole); err != nil {
			return err
		}
		v.store.kept[path] = true
	}
	return nil
}

// KeepFunc names the file in which the output with a key is kept.
type KeepFunc func(load.Key) string

// FindFunc finds the file in which an earlier run kept the output with a key.
type FindFunc func(load.Key) (string, error)
