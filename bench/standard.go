package bench

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// An output with no Expect function is held against another case's: the
// workload's reference variant if it has one, else its anchor, the first case
// that passed with the same inputs.

// anchors holds the anchor of each buffer key. The session keeps them, so that
// a fresh worker can run an anchor again instead of trusting whatever case comes first.
type anchors map[string]order

const keptAnchors = 256

// referenceOrder returns the reference variant at its defaults, on the first of the devices that it has a kernel for.
func (r *run) referenceOrder(devices []backend.Info) (order, error) {
	v, _ := r.workload.Variant(r.workload.Reference)
	sweep := Sweep{Workload: r.workload, Math: r.Case.Math, Seed: r.Case.Seed, Params: map[string][]string{}}
	for _, p := range v.Params {
		if sweep.Params[p.Name] = p.Values[:1]; p.Problem && r.Case.Params.Get(p.Name) != "" {
			sweep.Params[p.Name] = []string{r.Case.Params.Get(p.Name)}
		}
	}
	plan, err := sweep.plan(devices, v, r.Case.Size)
	if err != nil {
		return order{}, err
	} else if len(plan) == 0 {
		return order{}, fmt.Errorf("%w: the reference, variant %s, has no case at this size on these devices", workload.ErrUnsupported, v.Name)
	}
	r.referenced = !slices.ContainsFunc(plan[0], func(t Trial) bool { return fmt.Sprint(t.Case) == fmt.Sprint(r.Case) })
	return order{Origin: r.Origin, Case: plan[0][0].Case, Device: plan[0][0].Device}, nil
}

// findStandards runs the cases that the run's outputs are held against, unless their results are at hand.
func (r *run) findStandards(devices []backend.Info) error {
	e := r.engine
	for _, b := range r.job.Buffers {
		if !b.Output() || b.Expect != nil || b.Unordered || e.settings.Checker {
			continue
		}
		standard, found := e.anchors[r.key(b)]
		role := "the case that it is compared with"
		if r.workload.Reference != "" {
			named, err := r.referenceOrder(devices)
			if err != nil {
				return err
			} else if r.referenced {
				standard, found, role = named, true, "the reference, variant "+named.Case.Variant
			}
		}
		if found && e.references[r.key(b)] == nil {
			if err := r.borrow(standard, role); err != nil || !r.live() {
				return err
			}
		}
	}
	return nil
}

// borrow verifies another case, and keeps its outputs as the references of this one's.
func (r *run) borrow(o order, role string) error {
	e := r.engine
	o.workload = r.workload
	other := &run{order: o, engine: e, index: r.index, role: role}
	free := func(*run) error { e.keepBuffers([]*run{other}); return nil }
	var err error
	for _, stage := range []func(*run) error{(*run).prepare, free, (*run).load, (*run).verify} {
		if err == nil {
			err = each([]*run{other}, stage)
		}
	}
	if !other.live() {
		r.end(other.row().Status, role+", failed: "+other.row().Message)
	}
	if _, ok := errors.AsType[spoilt](err); ok {
		return spoilt{r}
	} else if err != nil || !r.live() {
		return err
	}
	for _, b := range r.job.Buffers {
		if !b.Output() || b.Expect != nil || b.Unordered {
			continue
		}
		i := slices.IndexFunc(other.outputs, func(o *output) bool { return o.Name == b.Name && o.Count == b.Count && o.Type.Name == b.Type.Name })
		if i < 0 && r.referenced {
			return fmt.Errorf("%s: %s, has no output %s of %d x %s; totals can be compared with `compare: sum`", r.Origin, role, b.Name, b.Count, b.Type.Name)
		} else if i < 0 || !r.referenced && other.key(other.outputs[i].Buffer) != r.key(b) {
			continue
		}
		data, err := other.outputs[i].snapshot()
		if err != nil {
			return err
		}
		e.references[r.key(b)] = &reference{typ: b.Type, data: data, from: &o}
	}
	return nil
}

func (o order) name() string {
	row := results.Row{Variant: o.Case.Variant, Params: o.Case.Params.String(), Local: o.Case.Local.String()}
	return row.Case() + " on " + o.Device.ID
}

// anchor makes the outputs of runs that passed with nothing to go by the standard for later cases.
func (e *engine) anchor(runs []*run) {
	maps.DeleteFunc(e.anchors, func(_ string, o order) bool {
		return o.Origin != runs[0].Origin || !slices.Equal(o.Case.Size, runs[0].Case.Size)
	})
	for _, r := range runs {
		for _, o := range r.outputs {
			if key := r.key(o.Buffer); r.live() && o.own && e.references[key] == nil && len(e.anchors) < keptAnchors {
				o.ref.from = &order{Origin: r.Origin, Case: r.Case, Device: r.Device}
				e.references[key], e.anchors[key] = o.ref, *o.ref.from
			}
		}
	}
}
