package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/report"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

type showFlags struct {
	caseFlags
	out string
}

func showCommand() *cobra.Command {
	var f showFlags
	cmd := &cobra.Command{
		Use:     "show WORKLOAD",
		Short:   "Draw what a device computed for zdt, voronoi, moveout or fftshift",
		Example: "  twinbench show voronoi --size 500 --out cells.svg",
		Args:    cobra.ExactArgs(1),
		RunE:    f.run,
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.out, "out", "", "the .png or .svg `file` to write (default WORKLOAD.png)")
	return cmd
}

func (f *showFlags) run(cmd *cobra.Command, args []string) error {
	r, err := f.parse(cmd, args)
	if err != nil {
		return err
	}
	sweep := &r.sweeps[0]
	drawing, drawn := report.Drawings()[sweep.Workload.Drawing]
	if !drawn {
		return fmt.Errorf("show draws %s, and not %q; `run --save` writes any workload's buffers",
			strings.Join(drawnWorkloads(), ", "), args[0])
	}
	out := cmp.Or(f.out, sweep.Workload.Name+".png")
	if !isPictureFormat(extension(out)) {
		return fmt.Errorf("--out %s must end in .png or .svg", out)
	}
	if err := checkWritable(out, true); err != nil {
		return err
	}
	size := drawing.Size
	if len(sweep.Sizes) > 0 {
		size = sweep.Sizes[0]
	}
	if size.Product() > drawing.Largest {
		return fmt.Errorf("size %s is too large to draw: its numbers may multiply to %d", size, drawing.Largest)
	}
	sweep.Sizes = []backend.Dims{size}

	row, buffers, err := computeBuffers(cmd, r)
	if err != nil {
		return err
	}
	figure := drawing.Draw(size, func(name string) []byte { return buffers[name] })
	if err := writeFigure(out, figure); err != nil {
		return err
	}
	outcome := strings.TrimSpace(string(row.Status) + " " + row.Message)
	fmt.Fprintf(cmd.OutOrStdout(), "%s on %s, %s: %s\n", row.Case(), row.Device, outcome, out)
	return judge([]results.Row{row})
}

// drawnWorkloads names the built-in workloads that declare a drawing.
func drawnWorkloads() []string {
	var names []string
	for _, w := range builtin.All() {
		if w.Drawing != "" {
			names = append(names, w.Name)
		}
	}
	slices.Sort(names)
	return names
}

// computeBuffers runs the request's first trial, untimed, and returns its row and its buffers by name.
func computeBuffers(cmd *cobra.Command, r request) (results.Row, map[string][]byte, error) {
	folder, err := os.MkdirTemp("", "twinbench-show")
	if err != nil {
		return results.Row{}, nil, err
	}
	defer os.RemoveAll(folder)
	r.settings.Save = folder
	r.settings.Untimed = true
	trials, outcomes, err := r.measureOne(cmd, true)
	if err != nil {
		return results.Row{}, nil, err
	}
	row := outcomes[0].Row
	buffers, err := readSaved(folder, trials[0], row)
	if err != nil {
		return row, nil, fmt.Errorf("there is nothing to draw, since the case is %s: %s", row.Status, row.Message)
	}
	return row, buffers, nil
}

func readSaved(folder string, t bench.Trial, row results.Row) (map[string][]byte, error) {
	job, err := t.Workload.Describe(t.Case, t.Device)
	if err != nil {
		return nil, err
	}
	buffers := map[string][]byte{}
	for _, b := range job.Buffers {
		if b.Role == workload.Scratch {
			continue
		}
		file, err := npy.Open(filepath.Join(folder, bench.SavedFile(row, b.Name)), b.Type)
		if err != nil {
			return nil, err
		}
		buffers[b.Name], err = file.Read()
		if err != nil {
			return nil, err
		}
	}
	return buffers, nil
}
