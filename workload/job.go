package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
)

// Job is one case, ready for one device.
type Job struct {
	Buffers []Buffer
	Steps   []Step // run in order and timed together

	// Key identifies the inputs and the right answer, beyond the workload, the size, the seed
	// and the parameters that are a [Param.Problem]. Cases with one key share uploads and references.
	Key string

	// Bytes and Flops are what the job needs, not what the kernel happens to do. Zero is unknown.
	Bytes, Flops float64

	// Traits and Drift are copied to the case's rows, for reports and comparisons.
	// Drift is the share by which the time may move from one process to the next, beyond what its rounds show.
	Traits []results.Trait
	Drift  float64

	// Check, if set, judges the outputs beyond their Expect functions. read
	// returns a whole buffer, packed. An error says what is wrong.
	Check func(read func(buffer string) []byte) error
}

// Buffer returns the buffer of the given name, or the zero Buffer.
func (j *Job) Buffer(name string) Buffer {
	for _, b := range j.Buffers {
		if b.Name == name {
			return b
		}
	}
	return Buffer{}
}

// Role is what a kernel does with a buffer.
type Role string

// The roles.
const (
	In      Role = "in"      // read only; a change is a failure
	Out     Role = "out"     // written; poisoned before a verified launch
	InOut   Role = "inout"   // updated in place; restored before every launch
	Scratch Role = "scratch" // the kernel's own; never judged
)

// Buffer is an array in device memory.
type Buffer struct {
	Name  string
	Type  Type
	Count int64
	Role  Role

	// Fill makes the first contents. On an output it replaces the poison, and is restored before every launch.
	Fill Generator

	// Expect makes the right answer. Without it, devices and cases are checked against each other.
	Expect    Generator
	Tolerance Tolerance

	Key string // as [Job.Key], for this buffer alone

	Partial   bool // it is not meant to be written everywhere
	Unordered bool // right answers may differ, so only [Job.Check] or a total judges it

	// TotalOf makes this an output that no kernel writes: one element, of the type
	// that [Type.Total] gives, which holds the totals of the named buffer.
	TotalOf string

	// Symbol is a CUDA variable whose start takes this buffer. [backend.Source.Symbols] must name it too.
	Symbol string
}

// Output reports whether the buffer holds a result.
func (b Buffer) Output() bool { return b.Role == Out || b.Role == InOut }

// NeedsFloat64 reports whether kernels see doubles in the buffer. A total's are only the host's.
func (b Buffer) NeedsFloat64() bool {
	return b.TotalOf == "" && slices.ContainsFunc(b.Type.Lanes, func(l Lane) bool { return l.Kind == Double })
}

// Bytes returns the buffer's size on the device. It stops at [math.MaxInt64].
func (b Buffer) Bytes() int64 { return backend.Dims{b.Count, b.Type.Stride}.Product() }

// A Generator fills a chunk of a buffer. It is called for many chunks at once,
// in any order, and must always give the same values.
type Generator func(*Chunk) error

// Chunk is a run of whole elements, packed: without the padding that they may have on a device.
type Chunk struct {
	First int64 // the index of its first element
	Data  []byte

	// Slack, which an Expect function may set, adds to the absolute tolerance of each lane of each element.
	// An infinite slack means that nothing is expected of the lane, though devices must still agree on it.
	Slack []float32
}

// Generate returns the generator whose i-th number is value(i). The index counts lanes, not elements.
func Generate[T backend.Number](lanes int64, value func(i int64) T) Generator {
	return func(c *Chunk) error {
		values, first := backend.Values[T](c.Data), c.First*lanes
		for i := range values {
			values[i] = value(first + int64(i))
		}
		return nil
	}
}

// Input returns a read-only buffer whose i-th element is value(i).
func Input[T backend.Number](name string, count int64, value func(i int64) T) Buffer {
	return Buffer{Name: name, Type: TypeOf[T](), Count: count, Role: In, Fill: Generate(1, value)}
}

// Output returns a buffer whose i-th element must come out as expect(i).
func Output[T backend.Number](name string, count int64, tolerance Tolerance, expect func(i int64) T) Buffer {
	return Buffer{Name: name, Type: TypeOf[T](), Count: count, Role: Out, Expect: Generate(1, expect), Tolerance: tolerance}
}

// Tolerance passes a number whose error is at most Abs + Rel·|expected|. The zero value demands equality.
type Tolerance struct {
	Abs, Rel float64

	// Typical adds to Abs this share of the typical size of the expected numbers,
	// so that one tolerance suits results of any magnitude.
	Typical float64
}

// Step is a kernel launch or, if Transfer is set, a copy.
type Step struct {
	Source   *backend.Source // steps that share one are compiled together; its Kernels and Math are filled in
	Kernel   string
	Geometry backend.Geometry
	Args     []Arg

	// Needed is the work-items that the step needs, where Geometry comes from a count of groups that may be wrong.
	Needed backend.Dims

	Transfer *Transfer
}

// Arg is an argument of a launch. One of Buffer, Value and LocalBytes is set.
type Arg struct {
	Buffer     string // the name of one of the job's buffers
	Value      []byte
	LocalBytes int64

	// Name and Type describe a value or local memory, for the check against the kernel's signature.
	Name string
	Type Type
}

// BufferArg passes the job's buffer of the given name.
func BufferArg(name string) Arg { return Arg{Buffer: name} }

// ScalarArg passes v.
func ScalarArg[T backend.Number](v T) Arg {
	return Arg{Value: backend.Scalar(v).Value, Type: TypeOf[T]()}
}

// Transfer carries one buffer to another through host memory. One leg of the trip is timed.
type Transfer struct {
	From, To string
	Download bool // time the leg to the host, not the leg to the device
	Pinned   bool
}

// Validate reports the first mistake in a description.
func (j *Job) Validate() error {
	names := map[string]bool{}
	for _, b := range j.Buffers {
		switch {
		case b.Name == "" || names[b.Name]:
			return fmt.Errorf("the buffer name %q is empty or repeated", b.Name)
		case b.Count < 1:
			return fmt.Errorf("buffer %s has %d elements; it needs at least 1", b.Name, b.Count)
		case len(b.Type.Lanes) == 0:
			return fmt.Errorf("buffer %s has no type", b.Name)
		case !b.Output() && b.Role != In && b.Role != Scratch:
			return fmt.Errorf("buffer %s has the unknown role %q", b.Name, b.Role)
		case b.Fill == nil && (b.Role == In || b.Role == InOut):
			return fmt.Errorf("input %s has no Fill", b.Name)
		case b.TotalOf != "" && (!names[b.TotalOf] || b.Count != 1 || b.Type.Stride != j.Buffer(b.TotalOf).Type.Total().Stride):
			return fmt.Errorf("%s is not the total of an earlier buffer", b.Name)
		case !(b.Tolerance.Abs >= 0 && b.Tolerance.Rel >= 0) || math.IsInf(b.Tolerance.Abs+b.Tolerance.Rel, 0):
			return fmt.Errorf("the tolerance of %s must be finite and not negative", b.Name)
		}
		names[b.Name] = true
	}
	if len(j.Steps) == 0 {
		return fmt.Errorf("the job has no steps")
	}
	for i, s := range j.Steps {
		if t := s.Transfer; t != nil {
			if !names[t.From] || !names[t.To] {
				return fmt.Errorf("step %d copies %q to %q, which are not both buffers", i+1, t.From, t.To)
			}
		} else if s.Source == nil || s.Kernel == "" {
			return fmt.Errorf("step %d has no source or no kernel", i+1)
		}
		for _, arg := range s.Args {
			if arg.Buffer != "" && !names[arg.Buffer] {
				return fmt.Errorf("step %d passes %q, which is not a buffer", i+1, arg.Buffer)
			}
		}
	}
	return nil
}
