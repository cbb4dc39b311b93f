package order

import (
	"maps"
	"math/rand/v2"
	"testing"
)

func TestClocksAgreeWithMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := []uint64{0, 1, 2, 3, 7, 1 << 11, 1<<11 | 5, 1 << 40, 1<<40 | 1<<11, 1 << 63, ^uint64(0)}
	clocks, models := []*Clock{nil}, []map[uint64]uint64{{}}
	for range 3000 {
		i, j := random.IntN(len(clocks)), random.IntN(len(clocks))
		key, time := keys[random.IntN(len(keys))], random.Uint64N(50)
		clock, model := clocks[i].Join(clocks[j]).With(key, time), maps.Clone(models[i])
		model[key] = max(model[key], time)
		for _, key := range keys {
			model[key] = max(model[key], models[j][key])
			if clock.At(key) != model[key] {
				t.Fatalf("key %#x has %d, want %d", key, clock.At(key), model[key])
			}
		}
		clocks, models = append(clocks, clock), append(models, model)
	}
}

func TestJoiningAnOlderClockCostsNothing(t *testing.T) {
	var old *Clock
	for key := range uint64(1000) {
		old = old.With(key*37, 1)
	}
	newer := old.With(5, 1)
	if old.Join(newer) != newer || newer.Join(old) != newer {
		t.Error("the join is a copy")
	}
}
