package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/report"
	"github.com/twinbench/twinbench/results"
)

func compareCommand() *cobra.Command {
	var threshold string
	var strict bool
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Say what changed between two results files",
		Long: "Say what changed between two results files. It exits 1 on a new failure, or on a slowdown\n" +
			"that is surely past --threshold, and 2 if the files have no case in common.",
		Example: "  twinbench compare main.csv branch.csv --threshold 10%",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			share, err := parseShare("threshold", threshold)
			if err != nil {
				return err
			}
			sets, err := readResults(cmd, args...)
			if err != nil {
				return err
			}
			comparison := results.Compare(sets[0], sets[1])
			if err := comparison.Mismatch(); err != nil {
				return errors.New(table.Plain(err.Error()))
			}
			console := newConsole(cmd)
			for _, warning := range comparison.Warnings {
				console.say("warning: " + warning)
			}
			if err := report.WriteComparison(cmd.OutOrStdout(), comparison, share); err != nil {
				return err
			}
			if comparison.Regressed(share) || (strict && comparison.Incomplete(share)) {
				return errFailed
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&threshold, "threshold", "5%", "the `share` of slowdown to let pass")
	cmd.Flags().BoolVar(&strict, "strict", false,
		"also exit 1 for a case that vanished, is now skipped, or cannot be judged")
	return cmd
}
