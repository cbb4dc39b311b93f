package load

import (
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
)

// Key identifies a buffer's shape, contents and right answer. Trials whose keys are equal share uploads and references.
type Key struct {
	Contents
	Lanes        string // of a struct, which twins may declare with other fields
	Placing      string // of those lanes, which a parameter may change
	Origin, Size string
	Seed         uint64
	Math         backend.Math
	Role         workload.Role
	Tolerance    workload.Tolerance
	Partial      bool
	Unordered    bool
	AnyOrder     bool
	Restored     bool
	Against      string // the folder of kept outputs that serve as references
	GuardBytes   int64
	Rival        bool // see [Key.OfRival]
}

// Contents is the part of a [Key] that must be equal for two outputs of one case to be compared.
type Contents struct {
	Problem, JobKey, BufferKey string
	Name, Type                 string
	Count                      int64
}

func (j *Job) makeKeys() []Key {
	t := j.Trial
	problem, size := t.Problem(), t.Case.Size.String()
	keys := make([]Key, len(j.Description.Buffers))
	for i, b := range j.Description.Buffers {
		keys[i] = Key{
			Contents: Contents{
				Problem: problem, JobKey: j.Description.Key, BufferKey: b.Key,
				Name: b.Name, Type: b.Type.Name, Count: b.Count,
			},
			Lanes: lanes.Spelling(b.Type), Placing: lanes.Placing(b.Type),
			Origin: t.Origin(), Size: size, Seed: t.Case.Seed, Math: t.Case.Math,
			Role: b.Role, Tolerance: b.Tolerance, Partial: b.Partial, Unordered: b.Unordered,
			AnyOrder: b.AnyOrder, Restored: restored(b), Against: j.options.Against, GuardBytes: j.options.guardBytes(),
		}
	}
	return keys
}

// Key returns the key of one of the job's buffers.
func (j *Job) Key(name string) Key {
	return j.keys[slices.IndexFunc(j.keys, func(k Key) bool { return k.Name == name })]
}

// Uses reports whether one of the job's buffers has a key.
func (j *Job) Uses(key Key) bool { return slices.Contains(j.keys, key) }

// OfRival returns the key under which one output serves all the configurations
// that compete at its size and problem, whatever scalars and counts they have.
func (k Key) OfRival() Key {
	return Key{
		Contents: Contents{Problem: k.Problem, Name: k.Name, Type: k.Type},
		Lanes:    k.Lanes, Origin: k.Origin, Size: k.Size, Seed: k.Seed, Math: k.Math, Rival: true,
	}
}

// HasRival reports whether a key is that of the rival of one of the job's buffers.
func (j *Job) HasRival(key Key) bool {
	return key.Rival && slices.ContainsFunc(j.keys, func(own Key) bool { return own.OfRival() == key })
}
