package search_test

import (
	"fmt"
	"log"
	"math"

	"github.com/twinbench/twinbench/tune/search"
)

// A strategy proposes points and is told their times. Here a formula stands in for the device.
func Example() {
	tiles := []string{"1", "2", "4", "8", "16", "32", "64", "128"}
	unrolls := []string{"1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12"}
	measure := func(p search.Point) float64 {
		return 10 + math.Abs(float64(p[0]-4)) + math.Abs(float64(p[1]-5))
	}

	space, err := search.NewSpace([][]string{tiles, unrolls}, func(search.Point) bool { return true })
	if err != nil {
		log.Fatal(err)
	}
	strategy, err := search.New(search.Model, space, 1)
	if err != nil {
		log.Fatal(err)
	}
	var best search.Point
	for range 30 {
		p := strategy.Next(1)[0]
		strategy.Tell(p, measure(p))
		if best == nil || measure(p) < measure(best) {
			best = p
		}
	}
	fmt.Printf("tile %s, unroll %s, after 30 of %d\n", tiles[best[0]], unrolls[best[1]], space.Combinations())
	// Output: tile 16, unroll 6, after 30 of 96
}

func ExampleNewSpace() {
	sides := []string{"8", "16", "32"}
	noTaller := func(p search.Point) bool { return p[1] <= p[0] }
	space, err := search.NewSpace([][]string{sides, sides}, noTaller)
	if err != nil {
		log.Fatal(err)
	}
	allowed, _ := space.Count()
	fmt.Println(allowed, "of", space.Combinations())
	// Output: 6 of 9
}
