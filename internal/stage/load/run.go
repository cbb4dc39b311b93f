package load

import (
	"time"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// Run makes a verified launch, and returns its time on the device's clock.
// A loop gives the time so far to watch whenever it waits, and ends if that returns an error.
func (j *Job) Run(poison byte, watch func(took time.Duration) error) (time.Duration, error) {
	if j.Description.Flow == nil {
		return j.time(j.verifiedCommands(poison))
	}
	r := &runner{course: j.newCourse(), watch: watch}
	loops, err := j.Description.Flow(r)
	if err == nil {
		err = r.wait()
	}
	if err != nil {
		return 0, err
	}
	j.loops = append(j.loops, loops)
	j.adopt(r.course)
	return r.took, j.Device.Queue(j.copiesBack...)
}

func (j *Job) time(commands []backend.Command) (time.Duration, error) {
	if err := j.Device.Time(commands...); err != nil {
		return 0, err
	}
	times, err := j.Device.Finish()
	if err != nil {
		return 0, err
	}
	return times[0], nil
}

// Loops returns how the job's loops went in each verified launch so far.
func (j *Job) Loops() [][]workload.Loop { return j.loops }

// runner is the [workload.Runner] of one verified launch.
type runner struct {
	*course
	done  int // of the commands
	took  time.Duration
	watch func(time.Duration) error
}

func (r *runner) Launch(like int, step workload.Step) error {
	if geometry, changed := r.Trial.Geometry[like]; changed {
		step.Geometry = geometry
	}
	if step.Source.Signatures {
		if err := r.fitStep(&step, r.kernels[like]); err != nil {
			return err
		}
	}
	return r.add(like, step)
}

// wait runs the commands that are new.
func (r *runner) wait() error {
	if r.done == len(r.commands) {
		return nil
	}
	took, err := r.time(r.commands[r.done:])
	if err != nil {
		return err
	}
	r.done = len(r.commands)
	r.took += took
	return r.watch(r.took)
}

func (r *runner) Read(buffer string, c workload.Chunk) error {
	if err := r.wait(); err != nil {
		return err
	}
	b := r.Buffer(buffer)
	if r.newest[buffer] == inImage {
		if err := r.Device.Queue(r.fromImage(b)); err != nil {
			return err
		}
	}
	for _, s := range r.symbols {
		if s.buffer == buffer {
			return b.read(s.memory, c)
		}
	}
	return b.Read(c)
}
