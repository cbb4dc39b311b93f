package npy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
)

// NumPy has no bfloat16. So one is written as the float32 of the same value, and is read
// from a float32, which is rounded, or from its bits: an integer, or the two opaque bytes of ml_dtypes.

// widened returns a type as files hold it.
func widened(t workload.Type) workload.Type {
	return lanes.WithKinds(t, func(kind workload.Kind) workload.Kind {
		if kind == workload.BFloat16 {
			return workload.Float
		}
		return kind
	})
}

// suit checks that the file's numbers, repeated, are the type's lanes, repeated. It notes how they are stored.
func (f *File) suit(t workload.Type) error {
	f.claimOpaque(t)
	numbers := f.numbers()
	if len(numbers) == 0 {
		return errors.New("its dtype holds no numbers")
	}
	if err := checkOrder(numbers, t); err != nil {
		return err
	}
	if mismatch(numbers, t) < 0 {
		return nil
	}
	f.stored = widened(t)
	i := mismatch(numbers, f.stored)
	if i < 0 {
		return nil
	}
	have, lane := numbers[i%len(numbers)], f.stored.Lanes[i%len(t.Lanes)]
	switch {
	case lanes.IsNamedStruct(t) && t.Uniform() == "":
		return fmt.Errorf("its dtype has %s where %s needs %s, for its field %s",
			have, t.Name, fieldOf(lane.Kind), lane.Name)
	case have.suits(workload.Half) && t.Name == "float16":
		return errors.New("its dtype is float16, which is the type half; the type float16 is a vector of 16 floats")
	}
	return fmt.Errorf("its dtype is %s, and %s needs %s; save it with astype(numpy.%[3]s)",
		have, t.Name, fieldOf(lane.Kind))
}

// claimOpaque takes two opaque bytes for a number, where the type has a bfloat16 and they are no struct's padding.
func (f *File) claimOpaque(t workload.Type) {
	if !slices.ContainsFunc(t.Lanes, func(lane workload.Lane) bool { return lane.Kind == workload.BFloat16 }) {
		return
	}
	for i, one := range f.fields {
		if one.isPadding() && one.bytes == 2 && (one.name != "" || len(f.fields) == 1) {
			f.fields[i].class = classUint
		}
	}
}

// mismatch returns the first place where the numbers, repeated, do not suit the lanes, repeated; or else -1.
func mismatch(numbers []field, t workload.Type) int {
	for i := 0; ; {
		if !numbers[i%len(numbers)].suits(t.Lanes[i%len(t.Lanes)].Kind) {
			return i
		}
		i++
		if i%len(numbers) == 0 && i%len(t.Lanes) == 0 {
			return -1
		}
	}
}

// checkOrder refuses a dtype that has a struct's fields in another order, for they are read by their places.
func checkOrder(numbers []field, t workload.Type) error {
	if len(numbers) != len(t.Lanes) || !lanes.IsStruct(t) {
		return nil
	}
	places := map[string]int{}
	for i, lane := range t.Lanes {
		places[lane.Name] = i
	}
	for i, number := range numbers {
		if place, known := places[number.name]; known && place != i {
			return fmt.Errorf("its dtype has the field %s where %s has %s; save the fields in the struct's order",
				number.name, t.Name, t.Lanes[i].Name)
		}
	}
	return nil
}
