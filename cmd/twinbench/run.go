package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/units"
	"github.com/twinbench/twinbench/report"
	"github.com/twinbench/twinbench/results"
)

type runFlags struct {
	caseFlags
	out outputFlags
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [WORKLOAD or MANIFEST ...]",
		Short: "Verify and time workloads over sizes and local sizes, on each device",
		Long: `Verify and time workloads over sizes and local sizes, on each device, and write
one row for each case and device. With no argument, run the whole suite.`,
		Example: `  twinbench run
  twinbench run moveout --size 100x50x40,4096x1024x1024 --local 32..1024 --out results.csv
  twinbench run triad --size 2^12..2^26 --param real=float,double --backend cuda`,
		RunE: f.run,
	}
	f.add(cmd)
	f.addTiming(cmd)
	f.addSave(cmd)
	f.out.add(cmd, outUsage)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	suite, summary := len(args) == 0, report.WriteSummary
	if suite {
		if len(f.sizes) > 0 {
			return errors.New("--size needs a workload, since each has its own axes")
		}
		args, summary = builtinNames(), report.WriteSuite
	}
	r, err := f.parse(cmd, args)
	if err != nil {
		return err
	}
	store, err := f.out.open()
	if err != nil {
		return err
	}
	err = measure(cmd, r, suite, store)
	err = errors.Join(err, store.Close())
	if rows := store.Rows(); len(rows) > 0 && !errors.Is(err, bench.ErrChanged) {
		err = errors.Join(err, summary(cmd.OutOrStdout(), rows))
		fmt.Fprintf(cmd.OutOrStdout(), "results: %s\n", store.Path())
	}
	return cmp.Or(err, judge(store.Rows()))
}

func measure(cmd *cobra.Command, r request, suite bool, store *results.Store) error {
	console := newConsole(cmd)
	session := console.session()
	defer session.Close()
	groups, err := session.Select(cmd.Context(), r.choice)
	if err != nil {
		return err
	}
	var plan [][]bench.Trial
	for _, devices := range groups {
		sweeps := r.sweeps
		if suite {
			sweeps = suiteSweeps(sweeps, devices)
		}
		cases, err := bench.Plan(devices, sweeps...)
		if err != nil {
			return err
		}
		plan = slices.Concat(plan, cases)
	}
	if len(plan) == 0 {
		return errNoCase
	}
	if suite && !cmd.Flags().Changed("budget") {
		r.settings.Budget = suiteBudget(len(plan) / len(groups))
	}
	record := bench.NewRecord(store)
	missing, err := record.Missing(r.settings, plan)
	if err != nil {
		return err
	}
	if done := len(plan) - len(missing); done > 0 {
		console.say(fmt.Sprintf("%s has %d of the %s", store.Path(), done, units.Count(len(plan), "case")))
	}
	console.start(len(missing))
	defer console.finish()
	return session.MeasureAll(cmd.Context(), r.settings, missing, func(rows []results.Row) error {
		console.advance(rows)
		return record.Add(rows...)
	})
}

var errNoCase = errors.New("there is no case to run: the constraints leave none, or the chosen devices' API has no kernel")
