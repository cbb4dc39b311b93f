package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/cmd/twinbench/internal/explain"
	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/results"
)

func explainCommand() *cobra.Command {
	var f caseFlags
	var ptx string
	cmd := &cobra.Command{
		Use:   "explain WORKLOAD or MANIFEST",
		Short: "Say why the two APIs differ on one case",
		Long: `Measure one case and set the APIs side by side: launch, options, registers,
memory and instructions, and then the likely cause of a gap. The case is the
first that the flags choose, at the largest default size unless --size is given.`,
		Example: "  twinbench explain divsqrt --math native\n  twinbench explain blur.yaml --size 4096x4096 --local 32x8 --save-ptx ptx",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := f.parse(cmd, args)
			if err != nil {
				return err
			}
			r.settings.Inspect = true
			trials, outcomes, err := r.measureOne(cmd, false)
			if err != nil {
				return err
			}
			var sides []explain.Side
			var rows []results.Row
			for i, t := range trials {
				job, _ := t.Workload.Describe(t.Case, t.Device) // if this fails, so has the outcome
				sides, rows = append(sides, explain.NewSide(outcomes[i], t.Device, job)), append(rows, outcomes[i].Row)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), explain.Text(sides))
			return cmp.Or(err, savePTX(cmd, ptx, outcomes), judge(rows))
		},
	}
	f.add(cmd)
	f.addTiming(cmd)
	cmd.Flags().StringVar(&ptx, "save-ptx", "", "write each API's PTX to this `folder`")
	return cmd
}

func savePTX(cmd *cobra.Command, folder string, outcomes []bench.Outcome) error {
	if folder == "" {
		return nil
	} else if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, o := range outcomes {
		for _, k := range o.Kernels {
			path := filepath.Join(folder, strings.TrimSuffix(bench.SavedFile(o.Row, k.Name), ".npy")+".ptx")
			if k.Assembly == "" {
				path = "nothing, since only NVIDIA's compilers give PTX"
			} else if err := files.WriteText(path, k.Assembly); err != nil {
				return err
			}
			newConsole(cmd).say(fmt.Sprintf("saved for %s: %s", o.Row.Device, path))
		}
	}
	return nil
}
