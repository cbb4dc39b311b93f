package t1

import (
	"fmt"
	"math"
	"slices"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

// usualThreshold is KTT's default, and the difference that its relative comparison always passes.
const usualThreshold = 1e-4

// readReference reads an item of ReferenceArguments.
func (f *file) readReference(n *node) {
	n.get("Name")
	target := n.need("TargetName")
	a := f.argument(target.text())
	switch {
	case a == nil || a.fill == nil:
		target.fail("there is no Vector named %q among the Arguments", target.text())
	case a.reference != nil:
		target.fail("%s has a reference already", a.name)
	}
	a.reference = f.readFill(n, a)
	if a.reference.kind == "Random" && a.reference.seed == nil {
		n.fail("a Random reference needs a RandomSeed, to be the same as anything")
	}

	threshold := f.readThreshold(n.get("ValidationThreshold"))
	const sum, each, relative = "AbsoluteDifference", "SideBySideComparison", "SideBySideRelativeComparison"
	method := n.get("ValidationMethod").oneOf(each, sum, each, relative)
	switch {
	case !a.typ.Lanes[0].Kind.Real(): // whole numbers must be equal
	case method == relative:
		a.tolerance = workload.Tolerance{Abs: usualThreshold, Rel: threshold}
	default:
		a.tolerance = workload.Tolerance{Abs: threshold}
		a.summed = method == sum
	}
}

func (f *file) readThreshold(n *node) float64 {
	if n == nil {
		return usualThreshold
	}
	x, isNumber := python.Real(f.once(f.parse(n)))
	inRange := x >= 0 && x < 1e300
	if !isNumber || !inRange {
		n.fail("it must be a number, not negative, such as 1e-5")
	}
	return x
}

// totalDifferences returns the check of the outputs that are held to AbsoluteDifference, or nil if there is none.
func (f *file) totalDifferences(job *workload.Job) func(read func(string) []byte) error {
	summed := slices.DeleteFunc(slices.Clone(f.args), func(a *argument) bool { return !a.summed })
	if len(summed) == 0 {
		return nil
	}
	return func(read func(string) []byte) error {
		for _, a := range summed {
			if err := checkTotalDifference(job.Buffer(a.name), read(a.name)); err != nil {
				return err
			}
		}
		return nil
	}
}

func checkTotalDifference(b workload.Buffer, got []byte) error {
	want := workload.Chunk{Data: make([]byte, len(got))}
	if err := b.Expect(&want); err != nil {
		return err
	}
	kind := b.Type.Lanes[0].Kind
	total := 0.0
	for at := int64(0); at < int64(len(got)); at += kind.Bytes() {
		if x, y := kind.Value(got[at:]), kind.Value(want.Data[at:]); x != y {
			total += math.Abs(x - y)
		}
	}
	if total > b.Tolerance.Abs {
		return fmt.Errorf("the differences of %s from its reference add up to %.4g, over the ValidationThreshold of %g",
			b.Name, total, b.Tolerance.Abs)
	}
	return nil
}
