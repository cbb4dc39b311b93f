package main

import (
	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/report"
	"github.com/twinbench/twinbench/results"
)

func compareCommand() *cobra.Command {
	var threshold string
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Say what changed between two results files",
		Long: "Say what changed between two results files. It exits 1 on a new failure,\n" +
			"or on a slowdown whose whole 95% interval lies past --threshold.",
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
			console := newConsole(cmd)
			for _, warning := range comparison.Warnings {
				console.say("warning: " + warning)
			}
			if comparison.Changes == nil {
				console.say("warning: the files have no case in common, so nothing was compared")
			}
			if err := report.WriteComparison(cmd.OutOrStdout(), comparison, share); err != nil {
				return err
			}
			if comparison.Regressed(share) {
				return errFailed
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&threshold, "threshold", "5%", "the `share` of slowdown to let pass")
	return cmd
}
