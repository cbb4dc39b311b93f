package search

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func grid(t testing.TB, allowed func(Point) bool, sides ...int) *Space {
	var axes [][]string
	for _, side := range sides {
		var values []string
		for i := range side {
			values = append(values, fmt.Sprint(i+1))
		}
		axes = append(axes, values)
	}
	space, err := NewSpace(axes, allowed)
	if err != nil {
		t.Fatal(err)
	}
	return space
}

// bowl is fastest, at 1, where each axis is 3 or 7 by turns. A part of the space fails.
func bowl(p Point) float64 {
	time := 1.0
	for axis, value := range p {
		time *= 1 + 0.1*math.Abs(float64(value-3-4*(axis%2)))
	}
	if p[0]+p[1] > 14 {
		return math.Inf(1)
	}
	return time
}

func explore(t testing.TB, name string, space *Space, seed uint64, evals, batch int) (tried []string, best float64) {
	s, err := New(name, space, seed)
	if err != nil {
		t.Fatal(err)
	}
	for best = math.Inf(1); len(tried) < evals; {
		points := s.Next(batch)
		if points == nil {
			break
		}
		for _, p := range points {
			if !space.allowed(p) || slices.Contains(tried, fmt.Sprint(p)) {
				t.Fatalf("%s proposed %v, which is refused or was tried", name, p)
			}
			s.Tell(p, bowl(p))
			tried, best = append(tried, fmt.Sprint(p)), min(best, bowl(p))
		}
	}
	return tried, best
}

func evenSum(p Point) bool { return (p[0]+p[1])%2 == 0 }

func TestEveryStrategyEndsHavingTriedAll(t *testing.T) {
	for _, name := range []string{Model, Exhaustive, Random} {
		for _, batch := range []int{1, 7} {
			if tried, best := explore(t, name, grid(t, evenSum, 10, 10, 1, 1), 1, 1000, batch); len(tried) != 50 || best != bowl(Point{3, 7, 0, 0}) {
				t.Errorf("%s tried %d and found %v", name, len(tried), best)
			}
		}
	}
}

func TestTheModelFindsTheBestOfTenMillionAndASeedRepeatsIt(t *testing.T) {
	space := grid(t, evenSum, 10, 10, 10, 10, 10, 10, 10)
	tried, best := explore(t, Model, space, 1, 160, 4)
	if _, chance := explore(t, Random, space, 1, 160, 4); best > 1.11 || chance < 1.5 {
		t.Errorf("the model found %v, and chance %v", best, chance)
	}
	again, _ := explore(t, Model, space, 1, 40, 4)
	if other, _ := explore(t, Model, space, 2, 40, 4); !slices.Equal(again, tried[:40]) || slices.Equal(other, again) {
		t.Error("a search must follow its seed")
	}
}
