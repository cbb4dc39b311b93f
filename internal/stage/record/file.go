package record

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/twinbench/twinbench/results"
)

// ErrChanged means that a results file comes from other sources or settings.
var ErrChanged = errors.New("cannot resume")

// File says which rows a results file held already, and adds the rest as they finish. It is safe for concurrent use.
type File struct {
	store   *results.Store // nil if rows are only kept in memory
	resumed map[results.Identity]results.Row
	setups  map[setup]results.Row // one resumed row of each

	mu      sync.Mutex
	added   map[addition]bool
	unsaved []results.Row
}

// kernel is what has one source hash.
type kernel struct{ workload, variant, backend string }

func kernelOf(row results.Row) kernel {
	return kernel{workload: row.Workload, variant: row.Variant, backend: row.Backend}
}

// setup is all of a row that resuming holds against the present.
type setup struct {
	kernel
	card, sourceHash                   string
	math, cache, seed, sampling, shard string
}

// addition tells apart even the cards whose driver gives nothing to tell them by.
type addition struct {
	results.Identity
	device string
}

// NewFile returns the file that a store holds. With a nil store, rows are only kept in memory.
func NewFile(store *results.Store) *File {
	f := &File{
		store:   store,
		resumed: map[results.Identity]results.Row{},
		setups:  map[setup]results.Row{},
		added:   map[addition]bool{},
	}
	for _, row := range f.Rows() {
		f.resumed[row.Identity()] = row
		f.setups[setup{
			kernel: kernelOf(row), card: row.Card(), sourceHash: row.SourceHash,
			math: row.Math, cache: row.Cache, seed: row.Seed, sampling: row.Settings, shard: row.Shard,
		}] = row
	}
	return f
}

// Resuming reports whether the file held any row when it was opened.
func (f *File) Resuming() bool { return len(f.resumed) > 0 }

// Resumed returns the row that the file held, when it was opened, for the same case and card as row.
func (f *File) Resumed(row results.Row) (results.Row, bool) {
	stored, ok := f.resumed[row.Identity()]
	return stored, ok
}

// Planned is what a plan's blank rows say of its sources and settings. The zero value has no row.
type Planned struct {
	Cache string // the state that was asked for, or "" if each device has its default

	sources map[kernel]string
	byCard  map[string]results.Row
	last    results.Row
}

// Add takes in a blank row.
func (p *Planned) Add(row results.Row) {
	if p.sources == nil {
		p.sources = map[kernel]string{}
		p.byCard = map[string]results.Row{}
	}
	p.sources[kernelOf(row)] = row.SourceHash
	p.byCard[row.Card()] = row
	p.last = row
}

// CheckUnchanged refuses a file whose rows come from other sources or settings than a plan's, and says what changed.
func (f *File) CheckUnchanged(p *Planned) error {
	if p.sources == nil {
		return nil
	}
	for _, old := range f.setups {
		if change := p.change(old); change != "" {
			return fmt.Errorf("%w %s: %s", ErrChanged, f.store.Path(), change)
		}
	}
	return nil
}

// change says how the plan differs from a resumed row, or is "".
func (p *Planned) change(old results.Row) string {
	now, sameCard := p.byCard[old.Card()]
	if !sameCard {
		now = p.last
		now.Cache = cmp.Or(p.Cache, old.Cache) // whose default depends on the device
	}
	for _, setting := range []struct{ name, old, now string }{
		{"--math", old.Math, now.Math},
		{"--cache", old.Cache, now.Cache},
		{"--seed", old.Seed, now.Seed},
		{"sampling", old.Settings, now.Settings},
		{"--shard", cmp.Or(old.Shard, now.Shard), cmp.Or(now.Shard, old.Shard)},
	} {
		if setting.old != setting.now {
			return fmt.Sprintf("%s was %s and is now %s", setting.name, setting.old, setting.now)
		}
	}
	if hash, planned := p.sources[kernelOf(old)]; planned && hash != old.SourceHash {
		return fmt.Sprintf("the %s source of %s %s has changed since its rows were measured",
			old.Backend, old.Workload, old.Variant)
	}
	return ""
}

// Add appends, in one piece, those of the rows that the file lacks.
func (f *File) Add(rows ...results.Row) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	var fresh []results.Row
	for _, row := range rows {
		key := addition{Identity: row.Identity(), device: row.Device}
		if _, resumed := f.resumed[key.Identity]; resumed || f.added[key] {
			continue
		}
		f.added[key] = true
		fresh = append(fresh, row)
	}
	if f.store == nil {
		f.unsaved = append(f.unsaved, fresh...)
		return nil
	}
	return f.store.Append(fresh...)
}

// Rows returns the rows that were resumed and those added since.
func (f *File) Rows() []results.Row {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.store == nil {
		return f.unsaved
	}
	return f.store.Rows()
}
