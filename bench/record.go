package bench

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/twinbench/twinbench/results"
)

// ErrChanged means that a results file comes from other sources or settings.
var ErrChanged = errors.New("cannot resume")

// A Record ties measurements to a results file: it says which are there
// already, and adds the rest as they finish. It is safe for concurrent use.
type Record struct {
	store   *results.Store
	unsaved []results.Row
	mu      sync.Mutex
	resumed map[results.Identity]results.Row
	kinds   map[[6]string]results.Row // one resumed row for each kernel, card and set of settings
	added   map[addition]bool
}

// addition tells apart even the cards whose driver gives nothing to tell them by.
type addition struct {
	results.Identity
	device string
}

// NewRecord returns the record that a store holds. With a nil store, rows are only kept in memory.
func NewRecord(store *results.Store) *Record {
	r := &Record{store: store, resumed: map[results.Identity]results.Row{}, kinds: map[[6]string]results.Row{}, added: map[addition]bool{}}
	for _, row := range r.Rows() {
		r.resumed[row.Identity()] = row
		r.kinds[[6]string{row.Workload, row.Variant, row.Backend, row.Card(), row.SourceHash, row.Math + row.Cache + row.Seed + row.Settings + row.Shard}] = row
	}
	return r
}

// Resumed returns the row that the file held, when it was opened, for the same case and card as row.
func (r *Record) Resumed(row results.Row) (results.Row, bool) {
	stored, ok := r.resumed[row.Identity()]
	return stored, ok
}

// Missing returns the part of a plan that the file lacks. It refuses a file
// whose rows come from other sources or settings, and says what changed.
func (r *Record) Missing(settings Settings, plan [][]Trial) ([][]Trial, error) {
	if len(r.resumed) == 0 {
		return plan, nil
	}
	type kernel struct{ workload, variant, backend string }
	sources, cards := map[kernel]string{}, map[string]results.Row{}
	var missing [][]Trial
	var sample results.Row
	for _, trials := range plan {
		rows := Rows(settings, trials...)
		for _, row := range rows {
			sources[kernel{row.Workload, row.Variant, row.Backend}], cards[row.Card()], sample = row.SourceHash, row, row
		}
		if slices.ContainsFunc(rows, func(row results.Row) bool { _, ok := r.Resumed(row); return !ok }) {
			missing = append(missing, trials)
		}
	}
	for _, old := range r.kinds {
		now, sameCard := cards[old.Card()]
		if !sameCard {
			now = sample
			now.Cache = cmp.Or(string(settings.Cache), old.Cache) // whose default depends on the device
		}
		for _, c := range [][3]string{{"--math", old.Math, now.Math}, {"--cache", old.Cache, now.Cache},
			{"--seed", old.Seed, now.Seed}, {"sampling", old.Settings, now.Settings}, {"--shard", cmp.Or(old.Shard, now.Shard), cmp.Or(now.Shard, old.Shard)}} {
			if len(plan) > 0 && c[1] != c[2] {
				return nil, fmt.Errorf("%w %s: %s was %s and is now %s", ErrChanged, r.store.Path(), c[0], c[1], c[2])
			}
		}
		if hash, ok := sources[kernel{old.Workload, old.Variant, old.Backend}]; ok && hash != old.SourceHash {
			return nil, fmt.Errorf("%w %s: the %s source of %s %s has changed since its rows were measured",
				ErrChanged, r.store.Path(), old.Backend, old.Workload, old.Variant)
		}
	}
	return missing, nil
}

// Add appends, in one piece, those of the rows that the file lacks.
func (r *Record) Add(rows ...results.Row) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var fresh []results.Row
	for _, row := range rows {
		key := addition{row.Identity(), row.Device}
		if _, resumed := r.resumed[key.Identity]; !resumed && !r.added[key] {
			fresh, r.added[key] = append(fresh, row), true
		}
	}
	if r.store == nil {
		r.unsaved = append(r.unsaved, fresh...)
		return nil
	}
	return r.store.Append(fresh...)
}

// Rows returns the rows that were resumed and those added since.
func (r *Record) Rows() []results.Row {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.store == nil {
		return r.unsaved
	}
	return r.store.Rows()
}
