package backend

// This file holds what only some backends can do. Callers ask by a type assertion, and do without.

// A MonitoredDevice is a [Device] whose card can be watched while it is timed.
type MonitoredDevice interface {
	// Monitor returns the card's monitor, or nil if this card has none.
	Monitor() Monitor
}

// A Monitor reads a card's state. It changes nothing.
type Monitor interface {
	// Clock returns the compute units' clock in MHz, or 0, and what is holding it down, such as "heat".
	Clock() (mhz int64, slowdowns []string)

	// OtherUsers returns how many processes compute on the card beside this one.
	OtherUsers() int
}

// A BatchDevice is a [Device] whose compiler runs better in many processes
// than in many threads. Its backend must be a [TaskBackend].
type BatchDevice interface {
	// CompileWith is [Device.Compile], but may hand tasks to delegate, which gives each to
	// [TaskBackend.Do] in another process. If delegate fails, it does the task itself.
	CompileWith(source Source, delegate func(task []byte) ([]byte, error)) (Program, error)
}

// A TaskBackend is a [Backend] that does the tasks of its [BatchDevice].
type TaskBackend interface {
	// Do does a task, and opens no device. Only the backend knows what the bytes mean.
	Do(task []byte) ([]byte, error)
}

// A SurveyBackend is a [Backend] that can say what it needs to have installed.
type SurveyBackend interface {
	// Survey loads what it can, and says what it found.
	Survey() []Library

	// InstallAdvice says how a machine with no device at all can get one of this API's. It may be empty.
	InstallAdvice() string
}

// Library is something that a backend loads or runs, and whether and where it was found.
type Library struct {
	Name     string
	Found    []string
	Searched []string
	Problems []string // each with the command that mends it
	Hint     string   // for one that can be done without: what it is for, and where it comes from
}

// A CheckedBackend is a [Backend] for whose kernels there are memory checkers.
type CheckedBackend interface {
	// Checkers returns them all, installed or not. It loads no driver.
	Checkers() []Checker
}

// Checker is a tool that watches every memory access of the kernels in a process.
type Checker struct {
	Tool    string // what is installed, such as "compute-sanitizer"
	Name    string // the tool and its mode, such as "compute-sanitizer's memcheck"
	Finds   string // what goes unseen without it, such as "races in shared memory"
	Install string // how to get it
	Path    string // empty if it is not installed

	Wrapper []string // a command to run the process under
	Env     []string // added to the process's environment

	// OwnDevice means that the checker is a device itself: the process's first of its API.
	OwnDevice bool

	// Parse returns the reports among the lines that the process printed.
	Parse func(lines []string) []Access
}

// Hazard is what is wrong with an [Access].
type Hazard string

// The hazards.
const (
	InvalidRead      Hazard = "invalid read"
	InvalidWrite     Hazard = "invalid write"
	DataRace         Hazard = "data race"
	DivergentBarrier Hazard = "divergent barrier"
)

// Access is one report of a [Checker].
type Access struct {
	Hazard  Hazard
	What    string   // as in "it saw ...": "an invalid read of 4 bytes of global memory"
	Places  []string // file:line; a race has two
	Address uint64   // in global memory; else 0
}
