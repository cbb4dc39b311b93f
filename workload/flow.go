package workload

// A Flow makes the launches of a job whose loops end by what the kernels write, and says how each loop went.
//
// It is called for each verified launch. The launches that it made are then timed together, without its reads.
type Flow func(Runner) ([]Loop, error)

// A Runner does what a [Flow] asks, in order.
type Runner interface {
	// Launch queues a step, which has the source and the kernel of the one at an index of [Job.Steps].
	Launch(like int, step Step) error

	// Read waits for the launches so far, and fills a chunk from a buffer.
	Read(buffer string, c Chunk) error
}

// Loop is how one loop of a [Flow] went.
type Loop struct {
	Until  string // its condition
	Runs   int64  // how often it started, which only in another loop can be more than once
	Passes int64  // in all its runs
	Unmet  int64  // the runs that reached their bound with the condition still false
}
