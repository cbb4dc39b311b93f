package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/internal/files"
	"github.com/twinbench/twinbench/internal/units"
	"github.com/twinbench/twinbench/results"
)

func mergeCommand() *cobra.Command {
	var out string
	var force bool
	cmd := &cobra.Command{
		Use:     "merge FILE ... --out FILE",
		Short:   "Join results files, drop exact duplicates, and name missing shards",
		Example: "  twinbench merge shard-*.csv --out all.csv",
		Args:    needsArguments("results files"),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := map[string]func(io.Writer, []results.Row) error{"csv": results.WriteCSV, "json": results.WriteJSON}[extension(out)]
			if write == nil {
				return errors.New("merge needs --out, a file that ends in .csv or .json")
			} else if err := checkWritable(out, force); err != nil {
				return err
			}
			sets, err := readResults(cmd, args...)
			if err != nil {
				return err
			}
			rows, warnings := results.Merge(sets...)
			// Whole before it replaces anything, since it may be one of its own inputs.
			if err := files.Replace(out, func(w io.Writer) error { return write(w, rows) }); err != nil {
				return err
			}
			for _, warning := range warnings {
				newConsole(cmd).say("warning: " + warning)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s from %s: %s\n", units.Count(len(rows), "row"), units.Count(len(args), "file"), out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the .csv or .json `file` to write")
	cmd.Flags().BoolVar(&force, "force", false, "replace --out if it exists")
	return cmd
}
