package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/internal/base/files"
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

func merge(cmd *cobra.Command, paths []string, out string, force bool) (err error) {
	write := rowsWriter(out)
	if write == nil {
		return errors.New("merge needs --out, a file that ends in .csv or .json")
	}
	if err := checkWritable(out, force); err != nil {
		return err
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil { // before the lock creates out
			return err
		}
	}
	// out may be an input too, so no run may add to it between the reading and the writing.
	lock, err := files.Acquire(out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Release()) }()

	inputs, warnings, err := mergeInputs(paths, out)
	if err != nil {
		return err
	}
	sets, err := readResults(cmd, inputs...)
	if err != nil {
		return err
	}
	rows, more := results.Merge(sets...)
	if err := lock.Replace(func(w io.Writer) error { return write(w, rows) }); err != nil {
		return err
	}
	for _, warning := range append(warnings, more...) {
		newConsole(cmd).say("warning: " + warning)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s from %s: %s\n",
		units.Count(len(rows), "row"), units.Count(len(inputs), "file"), out)
	return nil
}

// mergeInputs returns the files that have something to read, and warns of what a merge leaves out.
func mergeInputs(paths []string, out string) (inputs, warnings []string, err error) {
	replaced, _ := os.Stat(out) // a file that does not exist is the same as no input
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, nil, err
		}
		if info.Mode().IsRegular() && info.Size() == 0 {
			warnings = append(warnings, path+" is empty, as after a run that was killed before its first row")
			continue
		}
		inputs = append(inputs, path)
		if !info.Mode().IsRegular() {
			continue // a pipe can be read only once
		}
		added := strings.Join(results.AddedColumns(path), ", ")
		if added == "" {
			continue
		}
		if os.SameFile(info, replaced) {
			const refusal = "%s would lose the columns added to it (%s): give --out another name"
			return nil, nil, fmt.Errorf(refusal, path, added)
		}
		warnings = append(warnings, fmt.Sprintf("the columns added to %s are left out: %s", path, added))
	}
	if inputs == nil {
		return nil, nil, errors.New(strings.Join(warnings, "; "))
	}
	return inputs, warnings, nil
}
