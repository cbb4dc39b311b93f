package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/internal/format/npy"
	"github.com/twinbench/twinbench/report"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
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
	drawing, drawn := report.Drawings()[args[0]]
	out := cmp.Or(f.out, args[0]+".png")
	if !drawn {
		return fmt.Errorf("show draws %s, and not %q; `run --save` writes any workload's buffers", strings.Join(slices.Sorted(maps.Keys(report.Drawings())), ", "), args[0])
	} else if extension(out) != "png" && extension(out) != "svg" {
		return fmt.Errorf("--out %s must end in .png or .svg", out)
	}
	r, err := f.parse(cmd, args)
	if err = cmp.Or(err, checkWritable(out, true)); err != nil {
		return err
	}
	sweep := &r.sweeps[0]
	if sweep.Sizes = append(sweep.Sizes, drawing.Size)[:1]; sweep.Sizes[0].Product() > drawing.Largest {
		return fmt.Errorf("size %s is too large to draw: its numbers may multiply to %d", sweep.Sizes[0], drawing.Largest)
	}
	if r.settings.Save, err = os.MkdirTemp("", "twinbench-show"); err != nil {
		return err
	}
	defer os.RemoveAll(r.settings.Save)
	r.settings.Untimed = true
	trials, outcomes, err := r.measureOne(cmd, true)
	if err != nil {
		return err
	}
	row := outcomes[0].Row
	buffers, err := readSaved(r.settings.Save, trials[0], row)
	if err != nil {
		return fmt.Errorf("there is nothing to draw, since the case is %s: %s", row.Status, row.Message)
	}
	figure := drawing.Draw(trials[0].Case.Size, func(name string) []byte { return buffers[name] })
	if err := files.Replace(out, func(w io.Writer) error { return figure.Write(w, extension(out)) }); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s on %s, %s: %s\n", row.Case(), row.Device, strings.TrimSpace(string(row.Status)+" "+row.Message), out)
	return judge([]results.Row{row})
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
		f, err := npy.Open(filepath.Join(folder, bench.SavedFile(row, b.Name)), b.Type)
		if err == nil {
			buffers[b.Name], err = f.Read()
		}
		if err != nil {
			return nil, err
		}
	}
	return buffers, nil
}
