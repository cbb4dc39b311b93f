package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/internal/base/units"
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
		RunE:    func(cmd *cobra.Command, args []string) error { return merge(cmd, args, out, force) },
	}
	cmd.Flags().StringVar(&out, "out", "", "the .csv or .json `file` to write")
	cmd.Flags().BoolVar(&force, "force", false, "replace --out if it exists")
	return cmd
}

func merge(cmd *cobra.Command, paths []string, out string, force bool) error {
	if rowsWriter(out) == nil {
		return errors.New("merge needs --out, a file that ends in .csv or .json")
	} else if err := checkWritable(out, force); err != nil {
		return err
	}
	var inputs, warnings []string
	replaced, _ := os.Stat(out)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return err
		} else if info.Mode().IsRegular() && info.Size() == 0 {
			warnings = append(warnings, path+" is empty, as after a run that was killed before its first row")
			continue
		}
		if inputs = append(inputs, path); !info.Mode().IsRegular() {
			continue // a pipe can be read only once
		}
		if added := strings.Join(results.AddedColumns(path), ", "); added != "" && os.SameFile(info, replaced) {
			return fmt.Errorf("%s would lose the columns added to it (%s): give --out another name", path, added)
		} else if added != "" {
			warnings = append(warnings, fmt.Sprintf("the columns added to %s are left out: %s", path, added))
		}
	}
	if inputs == nil {
		return errors.New(strings.Join(warnings, "; "))
	}
	sets, err := readResults(cmd, inputs...)
	if err != nil {
		return err
	}
	rows, more := results.Merge(sets...)
	if err := writeRows(out, rows); err != nil {
		return err
	}
	for _, warning := range append(warnings, more...) {
		newConsole(cmd).say("warning: " + warning)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s from %s: %s\n", units.Count(len(rows), "row"), units.Count(len(inputs), "file"), out)
	return nil
}
