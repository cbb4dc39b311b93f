package reference

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/workload"
)

// Command is a program that is given a folder with a .npy file for each argument, and overwrites those of the outputs.
type Command struct {
	Folder string // where it starts
	Words  []string
}

func (c *Command) String() string {
	words := slices.Clone(c.Words)
	for i, word := range words {
		if strings.Contains(word, "\n") {
			words[i] = "..." // a whole script
		}
	}
	return "`" + strings.Join(words, " ") + "`"
}

func (c *Command) ready(context.Context, *Runner, []Argument) (runFunc, error) {
	name := c.Words[0]
	if strings.ContainsAny(name, `/\`) {
		return c.run, nil
	}
	if _, err := exec.LookPath(name); err == nil {
		return c.run, nil
	}
	if _, err := os.Stat(filepath.Join(c.Folder, name)); err == nil {
		return nil, fmt.Errorf("the reference's program %s is not on the PATH; "+
			"for the file beside the manifest write ./%[1]s, or put its interpreter first", name)
	}
	return nil, fmt.Errorf("the reference's program %s is not on the PATH", name)
}

func (c *Command) run(ctx context.Context, s start) (map[string][]byte, error) {
	w, err := newWorkspace()
	if err != nil {
		return nil, err
	}
	defer w.close()
	for _, a := range s.args {
		if err := writeArray(w.path(a.Name+".npy"), a, s); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(c.Words[0], slices.Concat(c.Words[1:], []string{w.folder})...)
	cmd.Dir = c.Folder
	cmd.Env = append(cmd.Environ(), "PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1")
	output, err := w.runProgram(ctx, cmd, s.limit)
	if err != nil {
		return nil, err
	}
	outputs := map[string][]byte{}
	for _, a := range s.args {
		if !a.Wanted {
			continue
		}
		outputs[a.Name], err = readArray(w.path(a.Name+".npy"), a)
		if err != nil {
			problem := strings.ReplaceAll(err.Error(), w.folder+string(filepath.Separator), "")
			return nil, faultf("left no usable %s: %s%s", a.Name, problem, output.lastWords())
		}
	}
	return outputs, nil
}

func writeArray(path string, a Argument, s start) error {
	data, err := s.contents(a)
	if err != nil {
		return err
	}
	header := npy.Header(a.Type, a.Count)
	if a.Scalar {
		header = npy.ScalarHeader(a.Type)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s.npy is also another argument's file, since this file system ignores case", a.Name)
	}
	if err != nil {
		return err
	}
	_, headerErr := f.Write(header)
	_, dataErr := f.Write(npy.Data(a.Type, data))
	return errors.Join(headerErr, dataErr, f.Close())
}

func readArray(path string, a Argument) ([]byte, error) {
	data, err := readAs(path, a.Type)
	if err != nil {
		return nil, err
	}
	if count := int64(len(data)) / a.Type.PackedBytes(); count != a.Count && !a.Summed {
		return nil, fmt.Errorf("%s holds %d elements, and the count of %s is %d", path, count, a.Name, a.Count)
	}
	return data, nil
}

// readAs reads a file of a type, or of the numbers to which NumPy's arithmetic widens that type.
func readAs(path string, t workload.Type) ([]byte, error) {
	f, err := npy.Open(path, t)
	if err == nil {
		return f.Read()
	}
	kind := t.Uniform()
	if kind == "" {
		return nil, err
	}
	for _, wide := range []workload.Kind{workload.Float, workload.Double, workload.Long, workload.ULong} {
		if wide.Real() != kind.Real() || wide.Bytes() <= kind.Bytes() {
			continue
		}
		if f, err := npy.Open(path, workload.Vector(wide, len(t.Lanes))); err == nil {
			return readNarrowed(f, wide, kind)
		}
	}
	return nil, err
}

func readNarrowed(f *npy.File, from, to workload.Kind) ([]byte, error) {
	data, err := f.Read()
	if err != nil {
		return nil, err
	}
	if to.Real() {
		return lanes.Convert(data, workload.Vector(from, 1), workload.Vector(to, 1)), nil
	}
	var narrowed []byte
	for number := range slices.Chunk(data, int(from.Bytes())) {
		if to.Value(number) != from.Value(number) {
			return nil, fmt.Errorf("%s does not fit in %s", from.Format(number), to)
		}
		narrowed = append(narrowed, number[:to.Bytes()]...)
	}
	return narrowed, nil
}
