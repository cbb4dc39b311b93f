package backend

import "errors"

// Simulated is the kind of a device that interprets kernels on the host.
// It sees every access, and its times mean nothing.
const Simulated Kind = "sim"

// Simulated reports whether the device is a [SimulatedDevice].
func (a Info) Simulated() bool { return a.Kind == Simulated }

// A SimulatingBackend is a [Backend] that can run its kernels without hardware.
type SimulatingBackend interface {
	// Simulator describes a device that [Backend.Open] opens, and that [Backend.Devices] does not list.
	Simulator() Info
}

// A SimulatedDevice is a [Device] that knows what each access touches, so its buffers need no guards.
// It also takes a [Poison]. No error leaves it unfit to go on.
type SimulatedDevice interface {
	Device

	// Address returns where a buffer starts, as kernels see it.
	Address(Buffer) uint64

	// HasPoison reports whether any byte of a buffer has never been written.
	HasPoison(Buffer) bool

	// Limit sets how far the launches from now on may go, all together.
	Limit(Limit)

	// Seen returns what the launches have shown since it was last called.
	Seen() Seen
}

// Poison sets every byte of a buffer to a value, and makes it count as never written.
type Poison struct {
	Buffer Buffer
	Value  byte
}

// Check implements [Command].
func (Poison) Check(Info) error { return nil }

// Limit bounds the work of a [SimulatedDevice]. The zero value does not.
type Limit struct {
	// Instructions counts each once for the work-items that run it together, as a warp does. Of a launch that
	// would pass it, only a sample of the groups is run, and the error wraps [ErrSampled] or [ErrUnfinished].
	Instructions int64

	// Suspects are elements that are known to go wrong. The sample has the groups that are likely to touch them.
	Suspects []Element
}

// Element is a place in a buffer of so many elements.
type Element struct {
	Index, Length int64
}

// The ways in which a [SimulatedDevice] ends a launch early. What it has seen until then holds.
var (
	// ErrSampled means that only some groups were run, so the outputs are incomplete.
	ErrSampled = errors.New("only sampled")

	// ErrUnfinished means that not one group ended within the limit.
	ErrUnfinished = errors.New("not finished")

	// ErrDeadlock means that work-items wait for what will never happen.
	ErrDeadlock = errors.New("deadlock")

	// ErrAborted means that the kernel did what ends it on hardware too, such as to fail an assertion.
	ErrAborted = errors.New("aborted")
)

// Seen is what some simulated launches showed.
type Seen struct {
	Instructions int64
	Sightings    []Sighting
}

// What only a simulator sees. None of these is a mistake by itself.
const (
	Harmless    Hazard = "harmless"     // such as work-items that store one value in one place
	BrokenIndex Hazard = "broken index" // an address comes from a number that lost bits or overflowed
)

// Sighting is all the accesses of one kind that some lines made to one piece of memory.
type Sighting struct {
	Hazard Hazard
	What   string // as in [Access]
	Sites  []Site // of the first such access; a race has two
	Detail string // a clause on what the other fields do not say

	Address uint64 // where the allocation starts, if it is in global memory
	Name    string // of the variable, if it is one
	Bytes   int64  // of the allocation or variable; 0 if there is none
	Stride  int64  // of a variable's elements, as far as it is known

	// The accesses are at Count offsets in bytes, from First to Last. At is the one that the sites made.
	Count, First, Last, At int64
}

// Site is a work-item at a place in the source.
type Site struct {
	Act   string // such as "a write"
	Place string // file:line; for code from a toolkit's header, of the user's call
	Who   string // such as "thread 3 of block (1, 0)"
}
