package verify

import (
	"sync"

	"github.com/twinbench/twinbench/internal/kit/chunk"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/internal/stage/observation"
	"github.com/twinbench/twinbench/workload"
)

// smallOutput is the size below which downloading an output is as cheap as comparing it on the device.
const smallOutput = 256 << 10

// output is what a verifier knows of one of its job's results.
type output struct {
	*load.Buffer
	memo   *memo
	ref    *reference // nil while there is nothing to hold it against
	own    bool       // ref is only this trial's first result
	hash   uint64     // after the last launch
	result match.Result

	hashBefore uint64 // before the last launch, while it is not touched
	touched    bool   // some launch has changed it
	byScale    int64  // the most elements that passed only by the scale, in any launch
	compared   bool   // with another device's or a rival's
	toKeep     []byte
}

func (o *output) rule(c conditions) match.Rule {
	rule := match.Rule{Type: o.Type, Tolerance: o.Tolerance}
	if ref := o.ref; o.Tolerance.Typical > 0 {
		rule.Scale = func() *match.Scale { return ref.scaleFor(o.Buffer.Buffer) }
	}
	if o.mayStayPoison() {
		rule.Unwritten = new(c.poison.of(o.Buffer.Buffer))
	}
	// A trial must write what it or its precedent wrote before. A reference variant may write more than is needed.
	if o.mayStayPoison() && (o.AnyOrder || !o.ref.ofVariant) {
		rule.WantUnwritten = o.ref.poison
	}
	return rule
}

// mayStayPoison reports whether the output starts as poison, and need not lose all of it.
func (o *output) mayStayPoison() bool { return o.Fill == nil && o.Partial }

// poisoned reports whether the output starts as poison, and must lose all of it.
func (o *output) poisoned() bool { return o.Fill == nil && !o.Partial }

// judgeAll reports whether every output passed.
func (v *Verifier) judgeAll(c conditions) (bool, error) {
	all := true
	for _, o := range v.outputs {
		passed, err := v.judge(o, c)
		if err != nil {
			return false, err
		}
		all = all && passed
	}
	return all, nil
}

// judge holds an output against its reference, as cheaply as is safe, and reports whether it passed.
func (v *Verifier) judge(o *output, c conditions) (bool, error) {
	if o.Unordered {
		return true, nil
	}
	if o.ref == nil {
		return o.adopt(c)
	}
	// Whether a partial output is right depends on the poison too, so its hash vouches for nothing.
	result, known := o.memo.passed[o.hash]
	if !known || o.Partial || o.own {
		var err error
		result, err = v.compare(o, c)
		if err != nil {
			return false, err
		}
	}
	o.result.Add(result)
	o.byScale = max(o.byScale, result.ByScale)
	o.memo.needsScale = o.memo.needsScale || result.ByScale > 0
	if !result.Wrong && !o.own && len(o.memo.passed) < keptHashes {
		o.memo.passed[o.hash] = result
	}
	return !result.Wrong, nil
}

// adopt makes an output with no reference the one that the trial's later launches must repeat.
// It passes unless some of it is still poison.
func (o *output) adopt(c conditions) (bool, error) {
	data, err := o.Snapshot()
	if err != nil {
		return false, err
	}
	o.ref = outputReference(o.Buffer.Buffer, data)
	o.own = true
	clean := true
	if o.poisoned() {
		match.Holding(o.Type, workload.Chunk{Data: data}, c.poison.of(o.Buffer.Buffer), func(int64) { clean = false })
	}
	return clean, nil
}

// compare uses the device where it can. The host has the last word on a failure.
func (v *Verifier) compare(o *output, c conditions) (match.Result, error) {
	if o.AnyOrder {
		pairing, err := pairOff(o.Buffer, o.rule(c), o.ref)
		return pairing.Result, err
	}
	if v.suitsDevice(o) {
		if want := v.job.ReferenceOnDevice(o.Buffer, o.ref.copyTo); want != nil {
			kind := o.Type.Uniform()
			result, err := v.job.Device.Harness.Compare(o.Memory, want, kind, o.Tolerance.For(kind))
			if err != nil || !result.Wrong {
				return result, err
			}
		}
	}
	return compareOnHost(o.Buffer, o.rule(c), o.ref, nil)
}

// suitsDevice reports whether the device should compare an output: a large
// and plain one, in a buffer on which the host has passed an earlier result.
func (v *Verifier) suitsDevice(o *output) bool {
	worthwhile := len(o.memo.passed) > 0 && o.Bytes() >= smallOutput
	plainType := v.job.Device.Harness.CanCompare(o.Type.Uniform()) && o.Type.IsPacked()
	plainRule := !o.Partial && !o.own && o.ref.slack == nil && !o.memo.needsScale
	return worthwhile && plainType && plainRule
}

// examine compares a buffer with a reference, and describes the elements that are wrong. It adds them to a set.
func examine(b *load.Buffer, rule match.Rule, ref *reference,
	wrong match.Set) (match.Result, observation.Elements, error) {
	if b.AnyOrder {
		pairing, err := pairOff(b, rule, ref)
		if err != nil {
			return match.Result{}, observation.Elements{}, err
		}
		for _, i := range pairing.Extra {
			wrong.Add(i)
		}
		elements, err := describeUnpaired(b, pairing, ref)
		return pairing.Result, elements, err
	}
	result, err := compareOnHost(b, rule, ref, wrong)
	if err != nil || !result.Wrong {
		return result, elementsOf(b.Buffer, nil), err
	}
	elements, err := describe(b, wrong, rule, ref)
	if err == nil {
		elements.OnlyOrder, err = onlyOrderDiffers(b, rule, ref)
	}
	return result, elements, err
}

// compareOnHost downloads a buffer and compares it with a reference. It adds the wrong elements to a set, if given.
func compareOnHost(b *load.Buffer, rule match.Rule, ref *reference, wrong match.Set) (match.Result, error) {
	var total match.Result
	err := b.Scan(func(c workload.Chunk) error {
		result, err := compareChunk(rule, ref, c, wrong)
		total.Add(result)
		return err
	})
	return total, err
}

// compareChunk compares a chunk with a reference on all cores. It adds the wrong elements to a set, if given.
func compareChunk(rule match.Rule, ref *reference, got workload.Chunk, wrong match.Set) (match.Result, error) {
	var add func(int64)
	if wrong != nil {
		add = wrong.Add
	}
	var mu sync.Mutex
	var total match.Result
	err := chunk.Pieces(rule.Type, got, func(piece workload.Chunk) error {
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
