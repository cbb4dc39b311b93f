package load

import (
	"bytes"
	"errors"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// transfer is the host memory that a copy passes through, and its two legs.
type transfer struct {
	memory   []byte
	release  func() // nil unless the memory is pinned
	down, up backend.Command
}

func (t *transfer) free() {
	if t != nil && t.release != nil {
		t.release()
		t.release = nil
	}
}

// buildCommands turns the job's steps into commands on its buffers.
func (j *Job) buildCommands() error {
	for _, step := range j.Description.Steps {
		if step.Transfer != nil {
			return j.buildTransfer(*step.Transfer)
		}
	}
	if err := j.makeImages(); err != nil {
		return err
	}
	j.firstBindings = nil
	c := j.newCourse()
	for i, step := range j.Description.Steps {
		if err := c.add(i, step); err != nil {
			return err
		}
	}
	j.firstBindings = c.firstBindings
	j.adopt(c)
	return nil
}

// adopt makes a course's commands those that are timed.
func (j *Job) adopt(c *course) {
	j.commands = c.commands
	j.copiesBack = c.copiesBack()
	j.imageCopies = c.imageCopies
	j.rebindings = c.rebindings
}

func (j *Job) buildTransfer(step workload.Transfer) error {
	if len(j.Description.Steps) != 1 {
		return errors.New("a transfer must be a job's only step")
	}
	j.transfer.free()
	from, to := j.Buffer(step.From), j.Buffer(step.To)
	t := new(transfer)
	if step.Pinned {
		var err error
		t.memory, t.release, err = j.Device.AllocPinned(from.Bytes())
		if err != nil {
			return err
		}
	} else {
		t.memory = make([]byte, from.Bytes())
	}
	t.down = backend.Download{To: t.memory, From: from.Memory}
	t.up = backend.Upload{To: to.Memory, From: t.memory}
	j.transfer = t
	j.commands = []backend.Command{t.up}
	if step.Download {
		j.commands[0] = t.down
	}
	return nil
}

// Commands returns the commands of a timed launch. Its loops make the passes that they made in the last [Job.Run].
func (j *Job) Commands() []backend.Command { return j.commands }

// Blocks reports whether queueing the job's commands waits for them, as a transfer's does.
func (j *Job) Blocks() bool { return j.transfer != nil }

// verifiedCommands returns the commands of a verified launch, which also copy images and symbols back
// to their buffers. For a transfer they are both legs, and the host's memory between them is poisoned.
func (j *Job) verifiedCommands(poison byte) []backend.Command {
	if t := j.transfer; t != nil {
		block := bytes.Repeat([]byte{poison}, 64<<10)
		for part := range slices.Chunk(t.memory, len(block)) {
			copy(part, block)
		}
		return []backend.Command{t.down, t.up}
	}
	return slices.Concat(j.commands, j.copiesBack)
}

// Restore returns the commands that give in-place buffers their first contents back, and symbols their buffers'.
func (j *Job) Restore() []backend.Command {
	var commands []backend.Command
	for _, b := range j.Buffers {
		if b.initial != nil {
			commands = append(commands, backend.Copy{To: b.Memory, From: b.initial})
			commands = append(commands, j.toImage(b)...)
		}
	}
	for _, s := range j.symbols {
		commands = append(commands, backend.Copy{To: s.memory, From: j.Buffer(s.buffer).Memory})
	}
	for _, bind := range j.firstBindings {
		commands = append(commands, bind)
	}
	return commands
}

// Prepare is [Job.Restore] for a verified launch: the other images get their buffers' contents too, or their poison.
func (j *Job) Prepare() []backend.Command {
	commands := j.Restore()
	for _, b := range j.Buffers {
		if b.initial == nil {
			commands = append(commands, j.toImage(b)...)
		}
	}
	return commands
}
