package builtin

import (
	"math"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/random"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// floating is the types that the parameter real chooses between.
type floating interface{ float32 | float64 }

var realParam = workload.Param{Name: "real", Values: []string{"float", "double"}, Problem: true}

// byReal describes a task in the type that its parameter real names. The macro VECTOR is 16 bytes of that type.
func byReal(float, double func(task) *workload.Job) func(task) (*workload.Job, error) {
	return func(t task) (*workload.Job, error) {
		if t.Params.Get("real") == "double" {
			t.macro("VECTOR", "double2")
			job := double(t)
			job.Traits = append(job.Traits, results.Float64)
			return job, nil
		}
		t.macro("VECTOR", "float4")
		return float(t), nil
	}
}

func sizeOf[T floating]() int64 { return workload.TypeOf[T]().Stride }

// roundoff returns the largest relative error of one rounding.
func roundoff[T floating]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-24
	}
	return 0x1p-53
}

// uniform returns numbers in [0, 1) that use all the digits of T.
func uniform[T floating](s random.Stream) func(int64) T {
	if sizeOf[T]() == 4 {
		return func(i int64) T { return T(s.Float32(i)) }
	}
	return func(i int64) T { return T(s.Float64(i)) }
}

// sumTolerance bounds the error of a float32 sum of positive random terms. Roundings
// add up like a random walk, until the sum is so large that it starts to swallow small terms.
func sumTolerance(terms int64) workload.Tolerance {
	n := float64(terms)
	u := roundoff[float32]()
	return workload.Tolerance{Rel: 4*math.Sqrt(n)*u + math.Pow(n*u, 1.5)}
}

// divideError returns the most that one division or square root may be off, in roundings. OpenCL C allows 3 ULP.
func (t task) divideError() float64 {
	if t.Math == backend.Strict && t.device.StrictMath {
		return 1
	}
	return 6
}
