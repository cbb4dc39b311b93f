package bench

import (
	"bytes"
	"errors"
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// staging is the host memory that a transfer passes through.
type staging struct {
	workload.Transfer
	memory   []byte
	release  func()
	down, up backend.Command
}

func (s *staging) free() {
	if s != nil && s.release != nil {
		s.release()
		s.release = nil
	}
}

// buildCommands turns the job's steps into commands on its loaded buffers.
func (r *run) buildCommands() error {
	r.commands = nil
	for i, s := range r.job.Steps {
		if s.Transfer != nil {
			if err := r.stage(*s.Transfer); err != nil {
				return err
			}
			continue
		}
		launch := backend.Launch{Kernel: r.kernels[i], Geometry: s.Geometry}
		for _, arg := range s.Args {
			a := backend.Arg{Value: arg.Value, LocalBytes: arg.LocalBytes}
			if arg.Buffer != "" {
				a.Buffer = r.buffer(arg.Buffer).view
			}
			launch.Args = append(launch.Args, a)
		}
		r.commands = append(r.commands, launch)
	}
	return nil
}

func (r *run) stage(t workload.Transfer) (err error) {
	if len(r.job.Steps) != 1 {
		return errors.New("a transfer must be a job's only step")
	}
	r.staging.free()
	from, s := r.buffer(t.From), &staging{Transfer: t}
	if !t.Pinned {
		s.memory = make([]byte, from.Bytes())
	} else if s.memory, s.release, err = r.station.AllocPinned(from.Bytes()); err != nil {
		return err
	}
	s.down, s.up = backend.Download{To: s.memory, From: from.view}, backend.Upload{To: r.buffer(t.To).view, From: s.memory}
	r.staging, r.commands = s, []backend.Command{s.up}
	if t.Download {
		r.commands[0] = s.down
	}
	return nil
}

// verifiedCommands returns the commands of a verified launch: for a transfer, both legs, through poisoned memory.
func (r *run) verifiedCommands(poison byte) []backend.Command {
	s := r.staging
	if s == nil {
		commands := slices.Clone(r.commands)
		for _, symbol := range r.symbols {
			if h := r.buffer(symbol.buffer); h.Output() {
				commands = append(commands, backend.Copy{To: h.view, From: symbol.memory})
			}
		}
		return commands
	}
	block := bytes.Repeat([]byte{poison}, pieceBytes)
	for rest := s.memory; len(rest) > 0; {
		rest = rest[copy(rest, block):]
	}
	return []backend.Command{s.down, s.up}
}

// restore returns the commands that give in-place buffers their first contents back, and symbols their buffers'.
func (r *run) restore() []backend.Command {
	var commands []backend.Command
	for _, h := range r.buffers {
		if h.initial != nil {
			commands = append(commands, backend.Copy{To: h.view, From: h.initial})
		}
	}
	for _, symbol := range r.symbols {
		commands = append(commands, backend.Copy{To: symbol.memory, From: r.buffer(symbol.buffer).view})
	}
	return commands
}
